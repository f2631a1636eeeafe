"""The ways that people and programs write a date, each turned into the ISO forms that it could mean.

Nothing here guesses. A spelling with several meanings gives them all, and `dates` chooses by the column.
"""

from __future__ import annotations

import re
import unicodedata
from datetime import UTC, datetime, timedelta

# The key of the one meaning of a spelling that needs no choice.
PLAIN = "plain"

_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # juin or juillet
}
# CST, IST and BST each name several zones, so they are not here.
_ZONE_HOURS = {
    "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3,
    "msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11,
    "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
}  # fmt: skip
_EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# From 1927 to 2099, and 9999-12-31. Smaller serials look like years; larger ones are slips.
_LIKELY_SERIALS = range(10_000, 73_051)
_LAST_SERIAL = 2_958_465

_DASHES = str.maketrans("‐‑‒–—−", "------")
_NUMBER = re.compile(r"([+-]?\d+)(?:[.,](\d+))?", re.ASCII)
_TIME = re.compile(
    r"""(?:(?<=\d)t|,?\ (?:at\ )?)
    (?P<hour>\d\d?)(?::(?P<minute>\d\d)(?P<second>:\d\d(?:[.,]\d+)?)?|(?=\ ?[ap]))
    \ ?(?:(?P<half>[ap])\.?m\.?)?\ ?(?P<zone>[a-z]{1,4})?
    \ ?(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?:\ ?[(\[][^()]*[)\]]|\ [a-z]{3,4})?)?$""",
    re.VERBOSE,
)
_COMPACT_TIME = re.compile(r"^(\d{8})t?(\d\d)(\d\d)(\d\d)(?=$|[z+-])")
_WEEKDAY = re.compile(r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? ")
_GAP = r"(?:##|xx|\?\?|00)"
_WITH_GAPS = re.compile(rf"([+-]?\d{{1,4}})-(?:{_GAP}|(\d\d))-{_GAP}")
_VAGUE_YEAR = re.compile(r"-?\d{0,3}[#x?]{1,4}(?:-|$)|\d{3}0s$")
_YEAR_FIRST = re.compile(
    r"([+-]?\d{3,5})(?:[-/.年년] ?(\d\d?)(?:(?:[-/.]|[月월]) ?(\d\d?)[.日일]?|[月월])?|[年년])"
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_ERA = re.compile(r"(?:a\.?d\.? ?)?([1-9]\d{0,3})(?: ?(?:(b\.?c\.?(?:e\.?)?)|a\.?d\.?|c\.?e\.?))?")
_WORD_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de|del)\b")
_WORDS = re.compile(r"\d+|[^\W\d]+|[^-/.,' ]")


def tidy(text: str) -> str:
    """A cell in lower case, with plain digits, dashes and spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_DASHES).lower().split())


class Spellings:
    """Reads the spellings of one file. `numbers` and `order` are what the caller said of it, if anything."""

    def __init__(self, century_start: int, numbers: str | None, order: str | None) -> None:
        self._century_start = century_start
        self._numbers = numbers
        self._order = order
        self.saw_two_digit_year = False

    def meanings(self, text: str) -> dict[str, str]:
        """ISO forms of tidy text, by the kind of number or the order that each assumes.

        There are none for what is no date. Raises ValueError where there is more to say than that.
        """
        if not self._numbers:
            text = _COMPACT_TIME.sub(r"\1 \2:\3:\4", text)
        if (number := _NUMBER.fullmatch(text)) and not re.fullmatch(r"\d\d?\.\d{4}", text):
            return self._of_number(number[1], (number[2] or "").rstrip("0"))
        time = _TIME.search(text)
        if time is None:
            return self._of_date(text)
        clock = _time_of_day(time)
        return {key: day + clock for key, day in self._of_date(text[: time.start()]).items()}

    def _of_number(self, whole: str, fraction: str) -> dict[str, str]:
        digits, number = len(whole.lstrip("+-")), float(f"{whole}.{fraction}")
        kind = self._numbers
        if digits == 8 and not fraction and kind != "unix" and whole.isdigit():
            return self._of_date(whole)
        if kind in (None, "years") and (digits <= 4 or whole == "+10000") and not fraction:
            # 05 is short for a year that it does not name, and 0 is how programs write "none".
            return {} if whole.startswith("0") and digits <= 2 else {"years": whole}
        is_likely_serial = int(number) in _LIKELY_SERIALS or int(number) == _LAST_SERIAL
        # Excel counts a 29 February 1900, so serials before 61 differ between programs.
        if (kind is None and is_likely_serial) or (kind == "excel" and 61 <= number < _LAST_SERIAL + 1):
            moment = _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
            return {"excel": moment.isoformat() if fraction else moment.date().isoformat()}
        if (kind is None and 9 <= digits <= 13) or (kind == "unix" and digits <= 13):
            since = timedelta(seconds=number) if digits <= 10 else timedelta(milliseconds=number)
            return {"unix": (_UNIX_EPOCH + since).isoformat()}
        return {}

    def _of_date(self, text: str) -> dict[str, str]:
        text = _WEEKDAY.sub("", text)
        if gaps := _WITH_GAPS.fullmatch(text):
            return _plain(*gaps.groups())
        if _VAGUE_YEAR.match(text):
            raise ValueError("It gives no exact year. Write the year, or leave the cell empty.")
        if parts := _YEAR_FIRST.fullmatch(text) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
            return _plain(*parts.groups())
        if parts := _YEAR_LAST.fullmatch(text):
            return self._of_three_numbers(*parts.groups())
        if parts := _MONTH_AND_YEAR.fullmatch(text):
            return _plain(parts[2], parts[1])
        if era := _ERA.fullmatch(text):
            return _plain(str(1 - int(era[1])) if era[2] else era[1])
        return self._of_words(text)

    def _of_three_numbers(self, first: str, mark: str, second: str, last: str) -> dict[str, str]:
        year = self._year(last)
        meanings = {"dmy": _iso(year, second, first), "mdy": _iso(year, first, second)}
        # With slashes or dots a short year comes last, unless it can't.
        if len(first) == len(last) == 2 and (mark == "-" or int(first) > 31 or self._order == "ymd"):
            meanings["ymd"] = _iso(self._year(first), second, last)
        return meanings

    def _of_words(self, text: str) -> dict[str, str]:
        words = _WORDS.findall(_WORD_FILLER.sub(" ", text))
        months = [str(_MONTHS[word]) for word in words if word in _MONTHS]
        numbers = [word for word in words if word.isascii() and word.isdigit()]
        if len(months) != 1 or len(numbers) != len(words) - 1:
            return {}
        if len(numbers) == 1:
            # Mar-15 is how a spreadsheet shows a month; "March 15" has no year.
            has_year = len(numbers[0]) > 2 or re.fullmatch(r"\D+[-']\d\d", text)
            return _plain(self._year(numbers[0]), months[0]) if has_year else {}
        if len(numbers) != 2:
            return {}
        year_first = len(numbers[0]) > 2 or (self._order == "ymd" and len(numbers[1]) <= 2)
        year, day = numbers if year_first else reversed(numbers)
        return _plain(self._year(year), months[0], day) if len(year) > 1 else {}

    def _year(self, digits: str) -> str:
        if len(digits) > 2:
            return digits
        self.saw_two_digit_year = True
        return str(self._century_start + (int(digits) - self._century_start) % 100)


def _iso(year: str, month: str | None = None, day: str | None = None) -> str:
    return "-".join(part for part in (year.zfill(4), month, day) if part)


def _plain(year: str, month: str | None = None, day: str | None = None) -> dict[str, str]:
    return {PLAIN: _iso(year, month, day)}


def _time_of_day(time: re.Match[str]) -> str:
    hour = int(time["hour"])
    if time["half"]:
        if hour > 12:
            raise ValueError("The clock has no such time.")
        hour = hour % 12 + (12 if time["half"] == "p" else 0)
    elif time["minute"] is None:
        raise ValueError("Write the time as 09:30.")
    clock = f"T{hour:02}:{time['minute'] or '00'}{time['second'] or ''}"
    zone = _ZONE_HOURS.get(time["zone"] or "z")
    if zone is None or (zone and time["sign"]):
        raise ValueError(f"{time['zone'].upper()} names no single time zone. Write an offset such as -06:00.")
    if time["sign"]:
        return f"{clock}{time['sign']}{time['hours']:0>2}:{time['minutes'] or '00'}"
    return f"{clock}{zone:+03}:00" if time["zone"] else clock
