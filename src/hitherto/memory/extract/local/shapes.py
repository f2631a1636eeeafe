"""What a clause is made of."""

from dataclasses import dataclass, field
from typing import Literal

from hitherto.memory.claims import Mention
from hitherto.memory.extract.local.tokens import Token
from hitherto.memory.extract.local.verbs import Verb

# An elided clause has no subject of its own, and a fragment has no verb either.
Shape = Literal["full", "elided", "fragment", "question", "command"]


@dataclass(slots=True)
class Subject:
    """A person, or a thing and perhaps its owner. A name or a role may be either."""

    person: Mention | None = None
    thing: list[Token] = field(default_factory=list)
    owner: Mention | None = None


@dataclass(slots=True)
class Clause:
    """`start` and `end` index the sentence. `link` joins it to the last clause, and `fronted` leads in."""

    shape: Shape
    start: int
    verb: Verb
    subject: Subject = field(default_factory=Subject)
    link: str = ""
    end: int = 0
    fronted: list[Token] = field(default_factory=list)
