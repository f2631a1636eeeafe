"""python -m benchmarks.ask DATA: the figures of docs/ask.md."""

import argparse
from pathlib import Path

import hitherto
from benchmarks.ask import answers, cron, small

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds graphs/ and cronquestions/")
    parser.add_argument("--lane", choices=["cron", "yago", "small", "all"], default="all")
    parser.add_argument("--half", choices=["dev", "test"], default="dev", help="tune on dev only")
    parser.add_argument("--step", type=int, default=1, help="take each Nth of CronQuestions' questions")
    parser.add_argument("--misses", action="store_true", help="list what went wrong")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "hitherto-bench" / "ask")
    given = parser.parse_args()
    given.cache.mkdir(parents=True, exist_ok=True)
    if given.lane in ("small", "all"):
        found = list(small.outcomes(embedded=True))
        print(f"small graphs, {answers.tally(found)}")
        for each in found:
            if given.misses and each.verdict != "right":
                print(each)
    if given.lane in ("yago", "all"):
        _yago(given.data, given.half, given.misses)
    if given.lane in ("cron", "all"):
        report, db = cron.run(given.data, given.cache, given.half, given.step)
        with db:
            print(
                f"CronQuestions, {given.half} half",
                *report.lines(),
                answers.speed(db, report.asked[:300]),
                sep="\n  ",
            )
        if given.misses:
            print(*sorted(report.misses), sep="\n")


def _yago(data: Path, half: str, misses: bool) -> None:
    questions = HERE / ("yago11k.tsv" if half == "test" else "yago11k_dev.tsv")
    for embedder in ("default", False):
        with hitherto.open(":memory:", embedder=embedder) as db:
            db.import_file(data / "graphs" / "yago11k.tsv")
            found = answers.outcomes(db, questions)
            print(
                f"{questions.name}, {'with' if embedder else 'without'} an embedder, {answers.tally(found)}"
            )
            if embedder:
                print(f"  {answers.speed(db, [outcome.question for outcome in found])}")
                print(
                    *(each for each in found if misses and each.verdict != "right"),
                    sep="\n",
                    end="\n" * misses,
                )


if __name__ == "__main__":
    main()
