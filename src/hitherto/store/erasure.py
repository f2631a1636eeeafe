"""Erasure: rows and turns leave the store at all times, or are masked.

The changes are gathered from what is committed, under the write lock, and then made together. They add no
knowledge, and so take no stamp. After the commit, `Backend.scrub` removes the bytes.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter

from hitherto.backends.base import Selection, Transaction
from hitherto.backends.turns import StoredTurn
from hitherto.errors import Error, shown
from hitherto.model.entry import (
    AT,
    CONFIDENCE,
    ENTITY,
    KNOWN,
    RELATION,
    UNTIL,
    VALUE,
    Entry,
    act_of,
    address,
    is_retraction,
    with_act,
)
from hitherto.model.instant import END_OF_TIME, Instant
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
        retractions: dict[int, Entry] = {}
        for (entity, relation), positions in gone.items():
            pair = self._store.log.entries(entity, relation, "out", LATEST)[2]
            if left := list(filter(None, map(changed.get, pair, pair))):
                retractions |= {positions[old]: new for old, new in _stand_ins(list(positions), left)}
        return retractions


def _stand_ins(gone: list[Entry], left: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """For each deleted row of a pair that kept another value down, a retraction with the same past.

    It has the row's stamps and its withdrawals, so that the older value comes back in no past read either.
    """
    lives: dict[bytes, list[Entry]] = defaultdict(list)
    for entry in sorted(gone, key=itemgetter(AT, KNOWN)):
        lives[address(entry)].append(entry)
    standing = sorted(not_withdrawn(left), key=_start)
    waiting = sorted((entry for entry in left if entry[VALUE]), key=_start, reverse=True)
    starts = set(map(_start, left))
    # The values that have started, each with its latest end, and since when a retraction has kept them down.
    ends: dict[str, int] = {}
    kept_down_since = LATEST
    admission = Admission(lambda: END_OF_TIME, source=SOURCE)
    for life in lives.values():
        row = life[0]
        while waiting and waiting[-1][AT] <= row[AT]:
            older, kept_down_since = waiting.pop(), LATEST
            until = older[UNTIL]
            ends[older[VALUE]] = max(
                ends.get(older[VALUE], older[AT]), END_OF_TIME if until is None else until
            )
        if kept_down_since <= row[KNOWN] or _holding(standing, row[AT]) == row[VALUE]:
            continue
        if any(end > row[AT] and value != row[VALUE] for value, end in ends.items()):
            fields = {"entity": row[ENTITY], "relation": row[RELATION], "value": "", "at": start_of(row)}
            # The stamp tells it from the stand-in of another row with this start.
            fields |= {"confidence": row[CONFIDENCE], "evidence": f"filed {Instant(row[KNOWN])}"}
            retraction = admission.admit(fields, row[KNOWN])[0]
            yield from ((entry, with_act(retraction, act_of(entry), entry[KNOWN])) for entry in life)
            if len(life) == 1 and row[AT] not in starts:
                kept_down_since = row[KNOWN]


def _holding(rows: list[Entry], as_of: int) -> str | None:
    """The value of a one-valued pair whose rows are in order of start. It may hold on other evidence."""
    after = bisect_right(rows, as_of, key=_start)
    newest = rows[bisect_left(rows, rows[after - 1][AT], key=_start) : after] if after else []
    return next((row[VALUE] for row in resolve(newest, "one", as_of=as_of)[0]), None)
