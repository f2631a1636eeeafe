"""A score that keeps "could not be found" apart from "was wrong"."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Finding:
    """What became of one entry of the key. `records` are those that it located."""

    entry: str
    outcome: Literal["correct", "wrong", "unlocated"]
    why: str
    records: tuple[str, ...] = ()


def unlocated(entry: str, why: str) -> Finding:
    return Finding(entry, "unlocated", why)


def judged(entry: str, faults: list[str], otherwise: str, records: Iterable[object] = ()) -> Finding:
    shown = tuple(dict.fromkeys(map(str, records)))
    return Finding(entry, "wrong" if faults else "correct", "; ".join(faults) or otherwise, shown)


@dataclass(frozen=True)
class Metric:
    """One row of the table. A stage that no key can judge is not `scorable`, and `note` says why."""

    stage: str
    findings: tuple[Finding, ...] = field(default=(), repr=False)
    scorable: bool = field(default=True, repr=False)
    note: str = field(default="", repr=False)

    @property
    def correct(self) -> int:
        return sum(finding.outcome == "correct" for finding in self.findings)

    @property
    def located(self) -> int:
        return sum(finding.outcome != "unlocated" for finding in self.findings)

    @property
    def entries(self) -> int:
        return len(self.findings)

    @property
    def rate(self) -> float | None:
        """Correct over located, or None if nothing was located."""
        return round(self.correct / self.located, 3) if self.located else None

    @property
    def folded_rate(self) -> float | None:
        """Correct over entries. It misleads, as it blames the stage for what the scorer could not find."""
        return round(self.correct / self.entries, 3) if self.entries else None

    def __repr__(self) -> str:
        counts = f"correct={self.correct}, located={self.located}, entries={self.entries}"
        return f"Metric({self.stage!r}, {counts}, rate={self.rate})"

    def to_json(self, *, folded: bool = False) -> dict[str, Any]:
        names = ("stage", "correct", "located", "entries", "rate", "scorable", "note")
        plain = {name: getattr(self, name) for name in names}
        misleading = {"misleading_folded_rate": self.folded_rate} if folded else {}
        return plain | misleading | {"findings": list(map(asdict, self.findings))}
