"""Erasure: rows and turns leave the store at all times, or are masked.

The changes are gathered from what is committed, under the write lock, and then made together. They add no
knowledge, and so take no stamp. After the commit, `Backend.scrub` removes the bytes.
"""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from hitherto.backends.base import Selection, Transaction
from hitherto.backends.turns import StoredTurn
from hitherto.errors import Error, shown
from hitherto.model.entry import AT, ENTITY, KNOWN, RELATION, VALUE, Entry, address, is_retraction
from hitherto.model.instant import END_OF_TIME
from hitherto.model.resolution import cardinality_of, not_withdrawn, resolve
from hitherto.model.row import start_of
from hitherto.model.turn import MASK, Turn
from hitherto.store.admission import Admission
from hitherto.store.handle import LATEST, Store
from hitherto.store.policy import Hold, policy_of
from hitherto.text.mentions import Mentions
from hitherto.text.packing import pack

SOURCE = "erasure"

_PAGE = 2000
_start = itemgetter(AT)


class OnHold(Error):
    """A legal hold covers something that an erasure would change."""

    def __init__(self, message: str, code: str = "on_hold") -> None:
        super().__init__(message, code)


def masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with its spans masked at equal length, so that every other span of it stays true."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = MASK * len(letters[start:end])
    return "".join(letters)


def all_entries(store: Store, selection: Selection | None = None) -> Iterator[tuple[int, Entry]]:
    after = 0
    while page := store.log.page(selection or Selection(), LATEST, after, _PAGE):
        yield from page
        after = page[-1][0]


def all_turns(store: Store, session: str | None = None) -> Iterator[StoredTurn]:
    reader, after = store.backend.turns(store.tenant, store.scope), 0
    while page := reader.page(after, _PAGE // 4, session):
        yield from page
        after = page[-1].number


class Holds:
    """The legal holds on one scope."""

    def __init__(self, holds: Iterable[Hold]) -> None:
        self._holds = [(hold, Mentions(filter(None, [hold.entity]))) for hold in holds]

    def on_turn(self, turn: Turn) -> Hold | None:
        return self._covering(turn.session, turn.text, turn.speaker or turn.role)

    def on_row(self, entry: Entry) -> Hold | None:
        return self._covering(None, entry[ENTITY], entry[VALUE]) if self._holds else None

    def _covering(self, session: str | None, *texts: str) -> Hold | None:
        for hold, mentions in self._holds:
            if hold.entity is None:
                if hold.session in (None, session):
                    return hold
            elif hold.entity in texts or mentions.are_in(*texts):
                return hold
        return None


def refuse_under(hold: Hold | None) -> None:
    if hold:
        raise OnHold(
            f"The legal hold {shown(hold.name)} covers what would be erased, so nothing was. "
            "Lift it first: db.lift(name), or `hitherto lift NAME`."
        )


class Erasure:
    """The changes to one scope's rows and turns. Asking for one that a hold covers raises `OnHold`."""

    def __init__(self, store: Store, *, heeds_holds: bool = True) -> None:
        self._store = store
        self.holds = Holds(policy_of(store).holds_on(store.scope) if heeds_holds else ())
        # What is stored, and what takes its place: rows by position, and turns by id.
        self.rows: dict[int, tuple[Entry, Entry | None]] = {}
        self.turns: dict[str, tuple[StoredTurn, Turn | None]] = {}

    def change_turn(self, stored: StoredTurn, turn: Turn | None) -> None:
        if turn != stored.turn:
            refuse_under(self.holds.on_turn(stored.turn))
            self.turns[stored.turn.id] = stored, turn

    def change_row(self, position: int, entry: Entry, new: Entry | None) -> None:
        if new != entry:
            refuse_under(self.holds.on_row(entry))
            self.rows[position] = entry, new

    def change_rows(self, fate: Callable[[Entry], Entry | None]) -> None:
        for position, entry in all_entries(self._store):
            if (new := fate(entry)) is not entry:
                self.change_row(position, entry, new)

    @property
    def deleted_rows(self) -> list[Entry]:
        return [entry for entry, new in self.rows.values() if new is None]

    @property
    def masked_turns(self) -> list[int]:
        return [stored.number for stored, turn in self.turns.values() if turn]

    def new_addresses(self) -> dict[str, str]:
        return {address(old).hex(): address(new).hex() for old, new in self.rows.values() if new}

    def apply(self, transaction: Transaction) -> None:
        retractions = self.retractions()
        eraser = transaction.eraser(self._store.scope)
        if self.rows:
            eraser.change_entries([(at, new or retractions.get(at)) for at, (_, new) in self.rows.items()])
        if deleted := [stored.number for stored, turn in self.turns.values() if turn is None]:
            eraser.delete_turns(deleted)
        for stored, turn in self.turns.values():
            if turn:
                eraser.rewrite_turn(stored, turn, pack(turn.text))

    def retractions(self) -> dict[int, Entry]:
        """By position, what stands in for a deleted row, so that a value which it superseded stays so."""
        changed = dict(self.rows.values())
        gone: dict[tuple[str, str], dict[Entry, int]] = defaultdict(dict)
        for position, (entry, new) in self.rows.items():
            if new is None:
                declared = self._store.shapes[entry[RELATION]].cardinality(LATEST)
                if is_retraction(entry) or cardinality_of(entry, declared) == "one":
                    gone[entry[ENTITY], entry[RELATION]][entry] = position
        admission, retractions = Admission(lambda: END_OF_TIME, source=SOURCE), {}
        for (entity, relation), positions in gone.items():
            pair = self._store.log.entries(entity, relation, "out", LATEST)[2]
            left = sorted(not_withdrawn(list(filter(None, map(changed.get, pair, pair)))), key=_start)
            for entry in sorted(not_withdrawn(list(positions)), key=itemgetter(KNOWN, AT)) if left else ():
                if _kept_down(entry, left):
                    row = {"entity": entity, "relation": relation, "value": "", "at": start_of(entry)}
                    # At the erased row's own stamp, so that the older value comes back in no past read.
                    retraction = retractions[positions[entry]] = admission.admit(row, entry[KNOWN])[0]
                    insort(left, retraction, key=_start)
        return retractions


def _kept_down(gone: Entry, left: list[Entry]) -> bool:
    """Whether another value would hold in its place. Its own value, on other evidence, is welcome to."""
    if is_retraction(gone):
        return left[0][AT] <= gone[AT]
    now, then = (_holding(left, gone[AT], known) for known in (LATEST, gone[KNOWN]))
    return now != gone[VALUE] and bool({now, then} - {None, gone[VALUE]})


def _holding(rows: list[Entry], as_of: int, as_known: int) -> str | None:
    """The value of a one-valued pair whose rows are in order of start."""
    started = (rows[place] for place in reversed(range(bisect_right(rows, as_of, key=_start))))
    for _, newest in groupby((row for row in started if row[KNOWN] <= as_known), key=_start):
        return next((row[VALUE] for row in resolve(list(newest), "one", as_of=as_of)[0]), None)
    return None
