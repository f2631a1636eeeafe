"""What the making and the forgetting of facts tell their caller."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias

from hitherto.memory.claims import Usage
from hitherto.model.fact import Fact

Status: TypeAlias = Literal["done", "pending", "held", "unmatched", "declined"]

# Failures and refused claims that a result lists. All are counted.
LISTED = 100

UNSCRUBBED = (
    "Erased bytes are still on the disk. If a long read kept them, db.process() or `hitherto work` removes "
    "them. For a large store on a server, see rewrite_mb in docs/postgres.md."
)


@dataclass(frozen=True)
class Erased:
    """Counts of what was removed or masked. `scrubbed` is false while the file may still hold bytes."""

    facts: int = 0
    rows: int = 0
    turns: int = 0
    decisions: int = 0
    scrubbed: bool = True


@dataclass(frozen=True)
class ForgetRequest:
    """A request as its caller sees it. A pending one lists the facts that it may mean."""

    id: str
    status: Status
    target: str
    session: str
    scope: str
    candidates: tuple[Fact, ...] = field(default=(), repr=False)
    erased: Erased = field(default=Erased(), repr=False)

    @property
    def note(self) -> str:
        asked, erased = f'The request to forget "{self.target}"', self.erased
        if self.status == "pending":
            return f"{asked} is pending. db.forget_requests() or `hitherto requests` lists what it may mean."
        if self.status == "held":
            return f"{asked} meets a legal hold, so nothing was erased. It waits among the pending requests."
        if self.status != "done":
            reason = "matches no fact" if self.status == "unmatched" else "was declined"
            return f"{asked} {reason}. Nothing was erased."
        done = f"{asked} was carried out. Facts erased: {erased.facts:,}; turns masked: {erased.turns:,}."
        return done if erased.scrubbed else f"{done} {UNSCRUBBED}"

    def to_json(self) -> dict[str, Any]:
        candidates = [fact.to_json() for fact in self.candidates]
        return vars(self) | {"candidates": candidates, "erased": asdict(self.erased)}


@dataclass(frozen=True)
class Problem:
    """A turn whose extraction failed, or one of whose claims was refused."""

    turn: str
    code: str
    message: str


@dataclass
class Processed:
    """What one call did. `pending` turns still wait afterwards, and `failed` of those have had an error."""

    processed: int = 0
    claims: int = 0
    pending: int = 0
    failed: int = 0
    failures: list[Problem] = field(default_factory=list, repr=False)
    refused_claims: int = field(default=0, repr=False)
    refusals: list[Problem] = field(default_factory=list, repr=False)
    usage: Usage = field(default=Usage(), repr=False)
    # The requests to forget that this call carried out or left pending.
    forget: list[ForgetRequest] = field(default_factory=list, repr=False)
    # The turns that it erased as past their retention period.
    expired: int = field(default=0, repr=False)
    warnings: list[str] = field(default_factory=list, repr=False)

    @property
    def notes(self) -> list[str]:
        """For a person: what was forgotten, what waits for an answer, and what failed."""
        failure = [
            f"Turns that are stored, but whose facts could not be made: {self.failed:,}. {first.message} "
            "db.process() or `hitherto work` tries again."
            for first in self.failures[:1]
            if self.failed
        ]
        expired = [f"Turns erased as past their retention period: {self.expired:,}."] * bool(self.expired)
        return [*(request.note for request in self.forget), *failure, *expired, *self.warnings]

    def add(self, later: "Processed") -> None:
        """Count in a later call on the same queue."""
        self.processed += later.processed
        self.claims += later.claims
        self.refused_claims += later.refused_claims
        self.expired += later.expired
        self.usage += later.usage
        self.pending, self.failed = later.pending, later.failed
        self.failures = [*self.failures, *later.failures][:LISTED]
        self.refusals = [*self.refusals, *later.refusals][:LISTED]
        self.forget += later.forget

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "failures": list(map(asdict, self.failures)),
            "refusals": list(map(asdict, self.refusals)),
            "usage": asdict(self.usage),
            "forget": [request.to_json() for request in self.forget],
        }
