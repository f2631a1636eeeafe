"""The tools that write."""

from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field

from hitherto.api import Memory
from hitherto.errors import InvalidInput, shown
from hitherto.mcp import items
from hitherto.mcp.pages import Item, first_of
from hitherto.mcp.place import Place
from hitherto.mcp.tool import Arguments, Reply, tool
from hitherto.memory.claims import Kind
from hitherto.model.entry import is_id
from hitherto.model.fact import Fact
from hitherto.store.receipt import Receipt

_NOTES_TOKENS = 600
_LISTED = 5
_LISTED_CHARACTERS = 300


class InScope(Arguments):
    common: bool = False
    """Use the memory that all projects share, and not this project's own."""


class Claim(Arguments):
    slot: str
    """What is said, such as home, employer, occupation, likes, allergy or pet. Any name will do."""
    value: str
    """Words of the text."""
    quote: str | None = None
    """The words of the text that make the claim. A claim whose words are not there is refused."""
    subject: str | None = None
    """Whom it is about, in the text's words. The default is the speaker."""
    kind: Kind | None = None
    negated: bool | None = None
    when: str | None = None
    """The words of the text that date it."""


class RememberArguments(InScope):
    text: str
    """What was said, word for word."""
    role: Literal["user", "assistant"] = "user"
    """Who said it. Only the user's words become facts about the user."""
    speaker: str | None = None
    """The speaker's name, if it is not the person you talk with."""
    at: str | None = None
    """When it was said, in ISO 8601 with its UTC offset. The default is now."""
    session: str | None = None
    """The conversation. The default is one for each day."""
    claims: list[Claim] | None = None
    """The facts that you read in the text. Without them, a built-in English grammar finds them."""


class Stored(Reply):
    stored: bool
    """False if the memory had this already."""
    session: str
    facts: int
    """How many claims were filed."""
    notes: list[str] = Field(default=[])
    """Claims that were refused, and anything else to know."""


@tool("write")
def remember(place: Place, given: RememberArguments) -> Stored:
    """Store something that was said and is worth keeping: a fact about the user, a preference, a change or
    a plan. A new fact supersedes an old one by itself, so remember "I moved to Leeds" as it is.
    """
    message: dict[str, Any] = {"role": given.role, "content": given.text, "name": given.speaker}
    if given.claims is not None:
        message["claims"] = [claim.model_dump(exclude_none=True) for claim in given.claims]
    session = given.session or f"mcp-{datetime.now(UTC):%Y-%m-%d}"
    receipt = place.to_write_in(given.common).remember([message], session=session, at=given.at)
    _raise_if_refused(receipt)
    refusals = [f"A claim was refused: {each.message}" for each in receipt.facts.refusals]
    notes = first_of(list(dict.fromkeys([*receipt.notes, *receipt.facts.notes, *refusals])), _NOTES_TOKENS)
    return Stored(stored=bool(receipt.recorded), session=session, facts=receipt.facts.claims, notes=notes)


class NoteArguments(InScope):
    subject: str = "project"
    """The project or part that it is about."""
    topic: str
    """The matter that it settles, in a few words, such as "database" or "test naming"."""
    text: str
    """The decision or convention."""
    reason: str | None = None
    """Why it was chosen."""
    replaces: list[str] | None = None
    """Other topics whose notes it supersedes."""
    at: str | None = None
    """Since when it holds, as an ISO date. The default is now."""


class Noted(Reply):
    stored: bool
    superseded: list[Item]
    similar: list[Item]
    """Notes that may be on the same matter. If one is, note again with its topic in `replaces`."""
    notes: list[str] = Field(default=[])


@tool("write")
def note(place: Place, given: NoteArguments) -> Noted:
    """Keep a decision or convention. It supersedes the earlier note on the same topic, which stays in the
    history. The reply says what was superseded, and lists similar topics.
    """
    author = None if place.caller and place.caller.key else place.client
    noted = place.to_write_in(given.common).note(
        given.subject, given.topic, given.text, reason=given.reason, replaces=given.replaces,
        author=author, at=given.at,
    )  # fmt: skip
    superseded, similar = (
        [_brief(items.of_note(each)) for each in notes[:_LISTED]]
        for notes in (noted.superseded, noted.similar)
    )
    more = [f"It superseded {len(noted.superseded):,} notes in all."] * (len(noted.superseded) > _LISTED)
    return Noted(stored=noted.recorded, superseded=superseded, similar=similar, notes=[*noted.notes, *more])


def _brief(item: Item) -> Item:
    if len(item.text) > _LISTED_CHARACTERS:
        item.text, item.clipped = item.text[:_LISTED_CHARACTERS] + "…", True
    return item


class CorrectArguments(Arguments):
    id: str
    """The fact's id, from recall, ask or history."""
    action: Literal["replace", "end", "withdraw"] = "replace"
    """replace: its value or dates were wrong. end: it was so, but has stopped. withdraw: it was never so."""
    value: str | None = None
    """With replace: the right value."""
    at: str | None = None
    """With replace: the right start, as an ISO date."""
    until: str | None = None
    """With replace or end: when it stopped, excluded. For end, the default is now."""


class Corrected(Reply):
    was: Item
    id: str | None = None
    """The id of the corrected fact."""
    notes: list[str] = Field(default=[])


@tool("write", destructive=True)
def correct(place: Place, given: CorrectArguments) -> Corrected:
    """Put a stored fact right. What was believed before can still be read with as_known. For a change in
    the world that someone told you of, use remember.
    """
    changes = given.model_dump(include={"value", "at", "until"}, exclude_none=True)
    takes = {"replace": {"value", "at", "until"}, "end": {"until"}, "withdraw": set()}[given.action]
    if changes.keys() - takes or (given.action == "replace" and not changes):
        wanted = f"takes {' or '.join(sorted(takes))}" if takes else "takes only the id"
        raise InvalidInput(f"The action {given.action} {wanted}.", "bad_option")
    db, fact = place.where_found(lambda each: _fact_with(each, given.id))
    was = _brief(items.of_fact(fact, common=db is not place.own))
    if given.action == "end":
        receipt = db.end(fact.entity, fact.relation, fact.value, until=given.until)
        _raise_if_refused(receipt)
        return Corrected(was=was, id=receipt.ids[0])
    # A fact that was said twice is two rows, and the one that was left would keep it believed.
    first, *repeats = (each.row for each in fact.evidence)
    amended = db.correct(first, **changes) if changes else db.withdraw(first)
    _raise_if_refused(amended)
    for row in repeats:
        db.withdraw(row)
    return Corrected(was=was, id=amended.ids[0] if changes else None, notes=list(amended.notes))


def _fact_with(db: Memory, id_: str) -> Fact:
    # `explain` would take other text as words to search by, and a guess must not be corrected.
    if not is_id(id_):
        raise InvalidInput(f"{shown(id_)} is not a fact's id. Take one from recall or history.", "bad_id")
    return db.explain(id_).fact


class ForgetArguments(InScope):
    entity: str | None = None
    """A person or thing: its facts, and each mention of it."""
    value: str | None = None
    """Words, such as a phone number, wherever they stand."""
    session: str | None = None
    """A conversation or a note, by the session that recall shows."""
    document: str | None = None
    """A document, by its path."""
    confirm: bool = False
    """Without this, nothing is erased and the reply shows what would go."""


class Forgotten(Reply):
    erased: bool
    facts: int
    turns: int
    """Those that go whole."""
    masked: int
    """Facts and turns in which only a mention is blacked out."""
    notes: list[str] = Field(default=[])


@tool("admin", destructive=True)
def forget(place: Place, given: ForgetArguments) -> Forgotten:
    """Erase one thing for good, from all of history. Only when the user asks for it: call it once to see
    what would go, and again with confirm. For a fact that is merely wrong or outdated, use correct.
    """
    target = given.model_dump(exclude={"common", "confirm"}, exclude_none=True)
    if len(target) != 1:
        raise InvalidInput("Give one of entity, value, session and document.", "bad_option")
    receipt = place.to_write_in(given.common).erase(**target, dry_run=not given.confirm)
    notes = [*receipt.notes, *receipt.preview]
    if place.common is not None and not given.common and _has(place.common, target):
        notes.insert(0, "The common scope has it too. Call again with common to erase it there.")
    return Forgotten(
        erased=given.confirm, facts=receipt.rows, turns=receipt.turns,
        masked=receipt.rows_masked + receipt.turns_masked, notes=first_of(notes, _NOTES_TOKENS),
    )  # fmt: skip


def _has(db: Memory, target: dict[str, Any]) -> bool:
    try:
        there = db.erase(**target, dry_run=True)
    except InvalidInput as error:
        if error.code != "label_for_entity":
            raise
        return True
    return bool(there.rows or there.turns or there.rows_masked or there.turns_masked)


def _raise_if_refused(receipt: Receipt) -> None:
    for reason in receipt.reasons:
        raise InvalidInput(reason.message, reason.code)
