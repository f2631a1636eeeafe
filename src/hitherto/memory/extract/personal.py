"""Personal data: the shapes that give it away, and the kind that a claim is labelled with."""

import re

from hitherto.memory.claims import Mention
from hitherto.memory.vocabulary import Vocabulary

_WAY = (
    "road|rd|street|st|avenue|ave|lane|ln|boulevard|blvd|terrace|crescent|gardens|parade|mews|highway|parkway"
)
# These are common words too, so they count only with a capital.
_NAMED_WAY = (
    "Drive|Dr|Close|Court|Ct|Place|Pl|Way|Square|Row|Hill|Grove|Walk|Park|Green|Circle|Trail|View|Quay"
)
_UNIT = r"(?i:flat|apt\.?|apartment|unit|suite) #?\w{1,4}"
_NAME = r"(?!I\b)[A-ZÀ-Þ][\w'’-]{1,24}"
_POSTCODE = r"(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|\d{4,6})\b"
_STREET_WORD = r"(?!(?i:the|a|on|in|to|of|down|up|from|minutes?|miles?|years?|hours?)\b)[\w'’-]{1,24}"

STREET = (
    rf"(?:(?:{_UNIT},? )?\d{{1,5}}[A-Za-z]?,? "
    rf"(?:(?:{_STREET_WORD} ){{1,3}}(?i:{_WAY})|(?:{_NAME} ){{1,3}}(?:{_NAMED_WAY})"
    rf"|(?i:rue|via|calle|avenida|rua)(?: (?:de|du|la|des|del|da|do))*(?: {_NAME}){{1,3}})\b"
    rf"|(?:Rue|Via|Calle|Avenida|Rua|Carrer)(?: [^\W\d]{{1,24}}){{1,4}},? \d{{1,4}}\b"
    rf"|(?:{_NAME} )?\w{{0,24}}(?:[Ss]tra(?:ss|ß)e|weg|gasse|platz|allee|straat|gracht|gatan) \d{{1,4}}\b)"
    rf"(?:,? {_UNIT})?(?:,(?: \d{{4,5}})?(?: {_NAME}){{1,3}}){{0,2}}(?:,? {_POSTCODE})?"
)
EMAIL = r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}"
PHONE = (
    r"(?!\d{4}-\d\d-\d\d|(?:19|20)\d\d ?- ?(?:19|20)\d\d\b|\d{1,2}[.-]\d{1,2}[.-]\d{4}\b)"
    r"(?:\+|\()?\d(?:[ ().-]{0,2}\d){6,14}(?![\w-]| \d)"
)

_SHAPES = {
    "secret": r"(?i:\b(?:password|passcode|passphrase|api key|pin (?:is|code|number))\b)",
    "financial": r"\b(?:\d{4}[ -]?){3}\d{4}\b|\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}\b|(?i:\baccount number\b)",
    "government_id": r"\b\d{3}-\d\d-\d{4}\b|(?i:\b(?:passport|social security|licen[cs]e) number\b)",
    "email": rf"(?<![\w.+-]){EMAIL}",
    "address": rf"\b{STREET}",
    "phone": rf"(?<![\w$£€.,]){PHONE}",
}
_ANY_SHAPE = re.compile("|".join(f"(?P<{kind}>{shape})" for kind, shape in _SHAPES.items()))
_HEALTH_CLASSES = ("condition", "drug", "care")


def town_of(address: str) -> str:
    """The first part after the street that is neither a flat nor a postcode."""
    parts = re.sub(rf"{_UNIT},?|{_POSTCODE}", "", re.sub(r"^\d+\w?,?", "", address)).split(",")
    return next((part.strip() for part in parts[1:] if part.strip()), "")


class Labeller:
    """Names the kind of personal data in a claim: its slot's kind, or else what its words show."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._health = {word for name in _HEALTH_CLASSES for word in vocabulary.classes[name]}

    def __call__(self, subject: Mention, slot: str, value: str) -> str:
        kind = self._vocabulary.slot(slot).personal
        if not kind and (shape := _ANY_SHAPE.search(f"{slot.replace('_', ' ')} {value}")):
            kind = shape.lastgroup or ""
        if (
            not kind
            and slot in ("note", "event")
            and self._health.intersection(re.findall(r"\w+", value.lower()))
        ):
            kind = "health"
        return f"third_party_{kind}" if kind and subject.form != "speaker" else kind
