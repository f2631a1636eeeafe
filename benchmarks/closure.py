"""What transitive closure over a chain costs, against how much there is to conclude.

python -m benchmarks.closure [--links 100]
"""

import argparse
import time

import hitherto

_RULES = {"one": "reaches(X, Y) :- next(X, Y)", "more": "reaches(X, Z) :- reaches(X, Y), next(Y, Z)"}
_ROUNDS = 5


def measure(links: int, repeats: int) -> tuple[int, float]:
    """The number of conclusions, and the mean CPU seconds of a derivation."""
    with hitherto.open(":memory:") as db:
        for name, text in _RULES.items():
            db.rule(name, text)
        db.add(
            {"entity": f"n{n}", "relation": "next", "value": f"n{n + 1}", "names": True, "at": 2000}
            for n in range(links)
        )
        start = time.process_time()
        sizes = [len(db.derive("reaches", limit=links * links)) for _ in range(repeats)]
        seconds = (time.process_time() - start) / repeats
    if set(sizes) != {links * (links + 1) // 2}:
        raise SystemExit(f"A chain of {links} links gave {sizes} conclusions.")
    return sizes[0], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=100, help="the length of the shorter chain")
    links = parser.parse_args().links
    # In turns, since a machine's speed drifts.
    rounds = [(measure(links, 50), measure(10 * links, 1)) for _ in range(_ROUNDS)]
    (few, quick), (many, slow) = sorted(rounds, key=lambda pair: pair[1][1] / pair[0][1])[_ROUNDS // 2]
    for length, size, seconds in ((links, few, quick), (10 * links, many, slow)):
        print(f"{length:,} links: {size:,} conclusions, {1e6 * seconds / size:.1f} µs each")
    print(
        f"Ten times the chain gives {many / few:.0f} times the output, at {slow / quick:.0f} times the cost."
    )


if __name__ == "__main__":
    main()
