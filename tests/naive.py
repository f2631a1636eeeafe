"""The rules of docs/model.md, written as plainly as possible. It shares no code with the package.

Times are small whole numbers: years for the world, and a count of writes for the record.
"""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Claim:
    entity: str
    relation: str
    value: str
    names: bool
    at: int
    until: int | None = None
    confidence: float = 0.0
    source: str = "api"


@dataclass
class NaiveStore:
    writes: int = 0
    events: list = field(default_factory=list)

    def add(self, claims):
        stored = {claim for _, act, claim in self.events if act == "file"}
        new = [claim for claim in dict.fromkeys(claims) if claim not in stored]
        self._write([("file", claim) for claim in new])
        return len(new)

    def declare(self, relation, cardinality):
        self._write([("declare", (relation, cardinality))])

    def withdraw(self, claim):
        self._write([("withdraw", claim)])

    def restore(self, claim):
        self._write([("restore", claim)])

    def correct(self, claim, **changes):
        self._write([("withdraw", claim), ("file", replace(claim, **changes))])

    def end(self, entity, relation, value, until):
        held, _ = self.resolve(entity, relation, until - 0.5, self.writes)
        terms = [replace(claim, until=until) for claim in held if claim.value == value]
        self._write([("file", claim) for claim in terms])
        return terms

    def resolve(self, entity, relation, as_of, as_known):
        known = {
            claim: learned
            for claim, learned in self._rows(as_known).items()
            if (claim.entity, claim.relation) == (entity, relation) and claim.at <= as_of
        }

        def statement(claim):
            return claim.value, claim.names, claim.at

        def strength(claim):
            return claim.at, known[claim], claim.confidence

        def ended(claim):
            return claim.until is not None and claim.until <= as_of

        rows = [
            claim
            for claim in known
            if not any(
                statement(other) == statement(claim) and known[other] > known[claim] for other in known
            )
        ]
        rows.sort(key=lambda claim: (claim.value, not claim.names, -(claim.until or 10**6), claim.source))
        rows.sort(key=strength, reverse=True)
        if not rows:
            return [], []
        live = [claim for claim in rows if claim.value != "" and not ended(claim)]
        if (self._declared(relation, as_known) or ("many" if rows[0].names else "one")) == "many":
            retractions = [claim for claim in rows if claim.value == ""]
            return [
                claim for claim in live if not any(strength(r) > strength(claim) for r in retractions)
            ], []
        held = [claim for claim in live if strength(claim) == strength(rows[0])][:1]
        conflicts = []
        for claim in live if held else []:
            if claim.at == held[0].at and statement(claim) not in map(statement, held + conflicts):
                conflicts.append(claim)
        return held, conflicts

    def _write(self, events):
        self.writes += 1
        self.events += [(self.writes, act, subject) for act, subject in events]

    def _rows(self, as_known):
        learned, withdrawn = {}, set()
        for write, act, claim in self.events:
            if write <= as_known and act != "declare":
                withdrawn = withdrawn | {claim} if act == "withdraw" else withdrawn - {claim}
                if act == "file":
                    learned[claim] = write
        return {claim: write for claim, write in learned.items() if claim not in withdrawn}

    def _declared(self, relation, as_known):
        said = [
            subject[1]
            for write, act, subject in self.events
            if act == "declare" and subject[0] == relation and write <= as_known
        ]
        return said[-1] if said else None
