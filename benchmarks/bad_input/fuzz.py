"""Coverage-guided fuzzing. Any exception but a `hitherto.Error` is a finding. Needs `pip install atheris`.

python -m benchmarks.bad_input.fuzz [TARGET...] --seconds 40
"""

import argparse
import multiprocessing
import os
import random
import re
import sys
import time
import traceback

import atheris

_PIECES = re.compile(r'"[^"\n]*"|\w+|\W')
_ODD = (
    "null", "true", "[]", "{}", '""', "[[]]", '{"a":1}', "-1", "0", "1e999", "NaN", "9" * 30, "9999", "31",
    '"\\ud800"', '"\\u0000"', "\0", "\n", "\r", "İ", "ß", "²", "٣", "\u0301", "\u2028", "\ufeff", "😀", " ",
)  # fmt: skip


def _fuzz(name: str, target, seconds: float) -> None:
    from hitherto import Error

    pieces = [piece for sample in target.samples for piece in _PIECES.findall(sample)]
    for sample in target.samples:
        target.read(sample)
    found, runs, end = set(), 0, time.process_time() + seconds

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        """Mostly by whole words and values, which gets past a syntax check more often than bytes do."""
        choose = random.Random(seed)
        if len(data) < 4:
            return choose.choice(target.samples).encode()
        if choose.random() < 0.3:
            return atheris.Mutate(data, most)
        parts = _PIECES.findall(data.decode(errors="surrogateescape"))
        place, first = choose.randrange(len(parts)), choose.randrange(len(pieces))
        new = choose.choice([[], [choose.choice(_ODD)], [pieces[first]], pieces[first : first + 6]])
        parts[place : place + choose.choice([0, 1, 1, 3])] = new
        return "".join(parts).encode(errors="surrogateescape")[:most]

    def run(data: bytes) -> None:
        nonlocal runs
        runs += 1
        text = data.decode(errors="surrogateescape")
        try:
            target.read(text)
        except Error:
            pass
        except Exception as error:  # noqa: BLE001
            ours = [
                frame for frame in traceback.extract_tb(error.__traceback__) if "hitherto" in frame.filename
            ]
            place = (
                f"{type(error).__name__} at {ours[-1].filename.rpartition('hitherto/')[2]}:{ours[-1].lineno}"
            )
            if place not in found:
                found.add(place)
                print(f"{name}: {place}: {str(error)[:100]!a}\n  {text!a}", flush=True)
        if time.process_time() > end:
            print(f"{name}: {runs:,} inputs, {len(found)} findings", flush=True)
            os._exit(bool(found))

    atheris.Setup(
        [name, "-max_len=4000", "-len_control=0", "-verbosity=0", "-timeout=60"], run, custom_mutator=mutate
    )
    atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--seconds", type=float, default=40, help="of CPU, for each target")
    options = parser.parse_args()
    with atheris.instrument_imports(include=["hitherto"]):
        from benchmarks.bad_input.targets import targets

        every = targets()
    failed = False
    for name in options.targets or every:
        # libFuzzer runs once in a process.
        child = multiprocessing.get_context("fork").Process(
            target=_fuzz, args=(name, every[name], options.seconds)
        )
        child.start()
        child.join()
        failed |= bool(child.exitcode)
    sys.exit(failed)


if __name__ == "__main__":
    main()
