"""Finds input that takes more than linear time: a piece of a good sample is repeated n times, then 8n.

python -m benchmarks.bad_input.growth [TARGET...] --seconds 20
"""

import argparse
import random
import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from benchmarks.bad_input.targets import Target, targets
from hitherto import Error

_PIECES = re.compile(r"\w+ ?|\W")
_HOSTILE = [
    *" \n\t\"'`[]{}()<>,.:;-_*#@\\/1aAé",
    "a ",
    "A ",
    "1 ",
    "1.",
    "a.",
    "a-",
    ", ",
    " \n",
    "[[",
    "a's ",
]
_LETTERS = str.maketrans("0123456789", "bcdfghjklm")
# Linear growth is 8 times, and quadratic 64. Times under the floor are noise.
_FACTOR, _TOO_MUCH, _FLOOR_SECONDS, _GIVE_UP_SECONDS = 8, 20, 0.05, 2


class _GaveUp(BaseException):
    pass


def _give_up(*_: object) -> None:
    raise _GaveUp


def _cases(target: Target) -> Iterator[tuple[str, str, str]]:
    """What stands before, what is repeated, and what follows. `\\0` in a repeat makes each one differ."""
    choose = random.Random(0)
    while True:
        pieces = _PIECES.findall(choose.choice(target.samples))
        place = choose.randrange(len(pieces))
        own = "".join(pieces[place : place + choose.choice([1, 2, 3, 5, 9, 20])])
        repeated = choose.choice(
            [own, own, re.sub(r"\w\b", r"\g<0>" + "\0", own, count=1), *choose.sample(_HOSTILE, 3)]
        )
        yield "".join(pieces[:place]), repeated, choose.choice(["", *["".join(pieces[place:])] * 3])


def _seconds(target: Target, case: tuple[str, str, str], characters: int) -> float:
    before, repeated, after = case
    text = (
        before
        + "".join(
            repeated.replace("\0", f"{n:05}".translate(_LETTERS)) for n in range(characters // len(repeated))
        )
        + after
    )
    start = time.process_time()
    with suppress(Error, _GaveUp):
        signal.setitimer(signal.ITIMER_PROF, _GIVE_UP_SECONDS)
        try:
            target.read(text)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - start


def _growth(target: Target, case: tuple[str, str, str], characters: int) -> tuple[float, float]:
    large = _seconds(target, case, characters)
    if large < _FLOOR_SECONDS:
        return large, 0
    return large, large / max(_seconds(target, case, characters // _FACTOR), 1e-4)


def _shown(case: tuple[str, str, str]) -> str:
    return f"{case[0][-30:]!a} + {case[1]!a} * n + {case[2][:20]!a}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--seconds", type=float, default=20, help="of CPU, for each target")
    parser.add_argument("--characters", type=int, default=16_000, help="in the longer input")
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, _give_up)
    every, findings = targets(), 0
    for name in options.targets or every:
        target = every[name]
        target.read(target.samples[0])
        end = time.process_time() + options.seconds
        for tried, case in zip(count(1), _cases(target)):
            # A pause of the collector can look like growth, so a finding must show twice.
            for _ in range(2):
                seconds, growth = _growth(target, case, options.characters)
                if growth < _TOO_MUCH and seconds < _GIVE_UP_SECONDS:
                    break
            else:
                findings += 1
                print(f"  {growth:.0f} times as long, {seconds:.2f} s: {_shown(case)}", flush=True)
            if time.process_time() > end:
                print(f"{name}: {tried:,} cases", flush=True)
                break
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
