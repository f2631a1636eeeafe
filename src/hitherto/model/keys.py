"""How keys are folded, so that spellings which look alike name the same thing."""

import unicodedata
from datetime import date
from numbers import Number

from hitherto.errors import InvalidInput, shown

_DROP_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)])


def fold(key: object, field: str) -> str:
    """A key in NFC, without control characters or outer space. Case is kept."""
    if type(key) is str and key.isascii() and key.isprintable():
        return key.strip()
    folded = unicodedata.normalize("NFC", as_text(key, field).translate(_DROP_CONTROLS)).strip()
    utf8_length(folded, field)
    return folded


def as_text(value: object, field: str) -> str:
    """Text as given, or the plain spelling of a number, boolean or date."""
    if isinstance(value, str):
        # Not str(value): a string enum would give its name.
        return str.__str__(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, date):
        return value.isoformat()
    # A frame marks a missing cell with NaN, the one number that differs from itself.
    if value is None or (isinstance(value, Number) and value != value):
        raise InvalidInput(f"{field} is missing.", "missing_field")
    if isinstance(value, Number):
        return str(value)
    raise InvalidInput(f"{field} must be text or a number, not {shown(value)}.", "bad_type")


def utf8_length(text: str, field: str) -> int:
    try:
        return len(text.encode())
    except UnicodeEncodeError as error:
        raise InvalidInput(
            f"{field} has a lone surrogate at character {error.start}, so it is not valid Unicode.",
            "bad_character",
        ) from None


def within(text: str, limit: int, field: str) -> str:
    """`text`, if it is valid Unicode of at most `limit` bytes with no NUL."""
    length = len(text) if text.isascii() else utf8_length(text, field)
    if length > limit:
        raise InvalidInput(
            f"{field} ({shown(text)}) has {length:,} bytes; the limit is {limit:,}. Shorten it.", "too_long"
        )
    if "\0" in text:
        raise InvalidInput(f"{field} ({shown(text)}) has a NUL character. Remove it.", "bad_character")
    return text


def cut(text: str, limit: int) -> str:
    """As much of `text` as fits in `limit` bytes, with a mark if that is not all."""
    encoded = text.encode()
    return (
        text if len(encoded) <= limit else encoded[: limit - len("…".encode())].decode(errors="ignore") + "…"
    )
