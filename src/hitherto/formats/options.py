"""What a caller may say about an import, where the file can't say it itself."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from hitherto.errors import InvalidInput, shown
from hitherto.model.instant import When, parse_instant
from hitherto.store.snapshots.comparing import Missing

Columns: TypeAlias = str | Sequence[str] | Mapping[str, str]
Ends: TypeAlias = Literal["inclusive", "exclusive"]
DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]
Clock: TypeAlias = Literal["write", "replay"]
DateNumbers: TypeAlias = Literal["years", "excel", "unix"]

# A wrong century then mostly gives a start in the future or an end before its start, which are refused.
CENTURY_START = 1950


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportOptions:
    columns: Columns | None = None
    facts: str | Sequence[str] = ()
    label_columns: Columns = ()
    at: str | None = None
    until: str | None = None
    through: str | None = None
    sheet: str | int | Sequence[str] = ()
    ends: Ends | None = None
    date_order: DateOrder | None = None
    date_numbers: DateNumbers | None = None
    century_start: int = CENTURY_START
    blank_retracts: bool = False
    separator: str | None = None
    encoding: str | None = None
    source: str = "import"
    known: When | None = None
    clock: Clock = "write"
    dry_run: bool = False
    snapshot: str | None = None
    effective: When | None = None
    missing: Missing | None = None
    allow_vanishing: bool = False

    def __post_init__(self) -> None:
        for name in ("at", "until", "through", "separator", "encoding"):
            if not isinstance(given := getattr(self, name), str | None):
                raise InvalidInput(f"{name} must be text, not {shown(given)}.", "bad_option")
        check_choice("ends", self.ends, get_args(Ends))
        check_choice("date_order", self.date_order, get_args(DateOrder))
        check_choice("date_numbers", self.date_numbers, get_args(DateNumbers))
        check_choice("clock", self.clock, get_args(Clock))
        check_choice("missing", self.missing, get_args(Missing))
        if self.snapshot is None and (self.effective is not None or self.missing or self.allow_vanishing):
            raise InvalidInput(
                "--effective, --missing and --allow-vanishing go with --snapshot SOURCE.", "bad_option"
            )
        if self.snapshot is not None and (
            self.clock == "replay" or self.source not in ("import", self.snapshot)
        ):
            raise InvalidInput(
                "A snapshot names its own source and is learned at once. Leave out --source and --clock.",
                "bad_option",
            )
        if self.until and self.through:
            raise InvalidInput("Give --until or --through, not both.", "bad_option")
        if self.known is not None:
            parse_instant(self.known, "known")
        if self.century_start not in range(1000, 9901):
            raise InvalidInput(
                f"century_start is {shown(self.century_start)}. Give a year such as 1930.", "bad_option"
            )
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InvalidInput(
                f"The separator is {shown(self.separator)}. Give one character, such as ';'.", "bad_option"
            )

    @property
    def sheets(self) -> list[str]:
        return [str(self.sheet)] if isinstance(self.sheet, str | int) else list(map(str, self.sheet))


def check_choice(name: str, given: object, choices: Sequence[str]) -> None:
    if given is not None and given not in choices:
        raise InvalidInput(f"{name} is {shown(given)}. Give one of: {', '.join(choices)}.", "bad_option")
