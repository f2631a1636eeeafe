"""The one type that every extractor returns and every later stage reads.

A claim says what a turn's words say and no more. Who a mention means, and when "last week" was,
are decided by later stages. Every span counts characters of the turn's text.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple


class Span(NamedTuple):
    """A stretch of a turn's text: `text[start:end]`."""

    start: int
    end: int


class Kind(StrEnum):
    """How a statement stands to the time at which it was made."""

    STATE = "state"  # holds: "I work at Larch"
    BEGAN = "began"  # holds, and has a start: "I joined Larch in May"
    ENDED = "ended"  # has stopped: "I left Larch", "I no longer work at Larch"
    PAST = "past"  # once held, and displaces nothing: "I used to work at Larch"
    PLAN = "plan"  # is settled to begin: "I start at Larch in May"
    ENDING = "ending"  # is settled to stop: "I'm leaving Larch"
    EVENT = "event"  # happened, or is due, and is never retired: "I ran a marathon"
    PROCEDURE = "procedure"  # the value is its name, and `steps` are in order
    NOTE = "note"  # fits no slot; the value is the statement's own words


@dataclass(frozen=True, slots=True)
class Mention:
    """Someone or something, as the turn refers to them.

    "My partner Sam" has the form `role`, the role "partner" and the name "Sam". A role is a key of the
    vocabulary's roles, and is the speaker's unless it has an `owner`, as "Ada's brother" has.
    A pronoun's `words` are one of "he", "she" and "they".
    """

    form: Literal["speaker", "name", "role", "pronoun"]
    words: str = ""
    name: str = ""
    role: str = ""
    owner: "Mention | None" = None
    span: Span | None = None


SPEAKER = Mention("speaker")


@dataclass(frozen=True, slots=True)
class When:
    """The words that date a claim, and the bound that they give. `during` dates the whole of it."""

    words: str
    bound: Literal["start", "end", "during"]
    span: Span


@dataclass(frozen=True, slots=True)
class Claim:
    """One statement of a turn.

    The value is empty only where the words end a slot without naming what it held ("I quit my job").
    A negated claim holds that the value is not so ("I don't eat meat"); its kind dates that denial.
    """

    subject: Mention
    slot: str
    value: str
    span: Span
    kind: Kind = Kind.STATE
    names: bool = False  # the value names an entity
    negated: bool = False
    confidence: float = 0.9  # lower when hedged: "I suppose"
    hearsay: bool = False  # passed on from someone else: "Ada says that ..."
    when: tuple[When, ...] = ()
    detail: str = ""  # words of the turn that qualify the value: "three a day"
    steps: tuple[str, ...] = ()
    personal: str = ""  # the kind of personal data, if any: "address", "phone", "health"


@dataclass(frozen=True, slots=True)
class ForgetRequest:
    """The user's own request to forget something. `target` is its words: "my old address".

    One that is not `sure` may be a figure of speech, a condition or a report, so it waits for an answer.
    """

    target: str
    span: Span
    sure: bool = True


@dataclass(frozen=True, slots=True)
class Refusal:
    """A proposed claim that was not accepted: its place among those proposed, and why."""

    index: int
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Usage:
    """What a language model was asked to do."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
        )


@dataclass(frozen=True, slots=True)
class Utterance:
    """A turn as an extractor sees it. `earlier` holds a few turns of its session, oldest first."""

    text: str
    role: str = "user"
    speaker: str = "user"
    earlier: tuple["Utterance", ...] = ()


@dataclass(frozen=True, slots=True)
class Extraction:
    """All that an extractor found in one turn."""

    claims: tuple[Claim, ...] = ()
    forget: tuple[ForgetRequest, ...] = ()
    refused: tuple[Refusal, ...] = ()
    usage: Usage = Usage()


# An extractor that fails raises a `hitherto.Error`, so that a failure never looks like "no facts".
Extractor = Callable[[Utterance], Extraction]
