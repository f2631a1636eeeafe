"""The lanes' results as Markdown."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from benchmarks.recall.datasets import LOCOMO_CATEGORIES
from benchmarks.recall.lanes import COSINE, ENGINE, Ranks, Results
from benchmarks.recall.metrics import all_within, first, mean_interval, share_within, sign_test
from benchmarks.recall.systems import DEPTH
from benchmarks.statistics import percentile, wilson_interval
from hitherto.retrieval.signals import WEIGHTS_FILE

# Not the product's grammar, so that a phrase which that misses still counts.
_RELATIVE_TIME = re.compile(
    r"(?<!how many days )(?<!how many weeks )(?<!how many months )(?<!how many years )(?<!how long )\bago\b"
    r"|\byesterday\b|\b(last|past) (\w+ )?(\w+day|week|weekend|month|year)s?\b",
    re.IGNORECASE,
)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _closing(results: Results) -> str:
    median, slow = (percentile(results.milliseconds, percent) for percent in (50, 95))
    digest = hashlib.sha256(WEIGHTS_FILE.read_bytes()).hexdigest()[:16]
    return (
        f"Recall of 10 hits, query vector cached: p50 {median:.1f} ms, p95 {slow:.1f} ms. "
        f"SHA-256 of the weights: `{digest}`.\n"
    )


def _all(ranks: list[Ranks], k: int, *, interval: bool = True) -> str:
    hits = sum(all_within(each, k) for each in ranks)
    low, high = wilson_interval(hits, len(ranks))
    return f"{100 * hits / len(ranks):.1f}" + f" ({100 * low:.1f}–{100 * high:.1f})" * interval


def _mrr(ranks: list[Ranks], *, interval: bool = True) -> str:
    values = [1 / first(each) for each in ranks]
    low, high = mean_interval(values)
    return f"{fmean(values):.3f}" + f" ({low:.3f}–{high:.3f})" * interval


def longmemeval(results: Results) -> str:
    overall = [(name, _all(ranks, 5), _all(ranks, 10), _mrr(ranks)) for name, ranks in results.ranks.items()]
    parts = [
        table([f"{len(results.questions)} questions", "ALL@5", "ALL@10", "MRR"], overall),
        table(["type", "n", "ALL@5", "ALL@10", "MRR", "cosine's three"], _by_type(results)),
        table(["against cosine", "gained", "lost", "sign test"], _changes(results)),
        _first_evidence(results),
        _closing(results),
    ]
    return "\n".join(parts)


def _by_type(results: Results) -> Iterator[Sequence[object]]:
    groups: dict[str, list[int]] = {}
    for place, question in sorted(enumerate(results.questions), key=lambda each: each[1].kind):
        groups.setdefault(question.kind, []).append(place)
    groups["abstention items"] = [place for place, each in enumerate(results.questions) if each.abstention]
    for name, places in groups.items():
        if places:
            ours, theirs = ([results.ranks[system][place] for place in places] for system in (ENGINE, COSINE))
            brief = (
                _all(theirs, 5, interval=False),
                _all(theirs, 10, interval=False),
                _mrr(theirs, interval=False),
            )
            yield name, len(places), _all(ours, 5), _all(ours, 10), _mrr(ours), ", ".join(brief)


def _changes(results: Results) -> Iterator[Sequence[object]]:
    pairs = list(zip(results.ranks[ENGINE], results.ranks[COSINE], strict=True))
    changes = {
        f"ALL@{k}": [all_within(ours, k) - all_within(theirs, k) for ours, theirs in pairs] for k in (5, 10)
    }
    changes["rank of first evidence"] = [
        (first(ours) < first(theirs)) - (first(ours) > first(theirs)) for ours, theirs in pairs
    ]
    for name, each in changes.items():
        yield name, each.count(1), each.count(-1), f"p = {sign_test(each.count(1), each.count(-1)):.2g}"


def _first_evidence(results: Results) -> str:
    firsts = [
        (question, min(first(ours), DEPTH), min(first(theirs), DEPTH))
        for question, ours, theirs in zip(
            results.questions, results.ranks[ENGINE], results.ranks[COSINE], strict=True
        )
    ]
    fell = [f"`{question.id}` ({theirs} to {ours})" for question, ours, theirs in firsts if ours > theirs]
    text = f"The first evidence fell for: {', '.join(fell) or 'none'}.\n"
    if relative := [
        (ours, theirs) for question, ours, theirs in firsts if _RELATIVE_TIME.search(question.text)
    ]:
        ours_mean, theirs_mean = map(fmean, zip(*relative, strict=True))
        text += (
            f"\nOn the {len(relative)} questions in relative time, its mean rank is {ours_mean:.2f}, "
            f"against {theirs_mean:.2f} under cosine.\n"
        )
    return text


def locomo(results: Results) -> str:
    kinds = [question.kind for question in results.questions]
    present = [kind for kind in LOCOMO_CATEGORIES.values() if kind in kinds]
    rows = []
    for name, ranks in results.ranks.items():
        shares = [share_within(each, 10) for each in ranks]
        low, high = mean_interval(shares)
        by_kind = (fmean(s for s, of in zip(shares, kinds, strict=True) if of == kind) for kind in present)
        overall = f"{100 * fmean(shares):.1f} ({100 * low:.1f}–{100 * high:.1f})"
        rows.append([name, overall, *(f"{100 * share:.1f}" for share in by_kind)])
    header = [
        "turn recall@10",
        f"all ({len(kinds):,})",
        *(f"{kind} ({kinds.count(kind)})" for kind in present),
    ]
    return "\n".join([table(header, rows), _closing(results)])
