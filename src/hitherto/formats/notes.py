"""What a reader passed over or chose, for the summary of an import. It stays small however large the file."""

from hitherto.errors import shown
from hitherto.formats.columns import listed

NO_BREAK_SPACES = "The file has no-break spaces. A name that holds one differs from one with a plain space."

_SKIPPED_SHOWN = 5
_MOST_KEPT = 200


class Notes:
    def __init__(self) -> None:
        self.short_rows = 0
        self.unused: dict[str, None] = {}
        self._said: dict[str, None] = {}
        self._skipped = 0
        self._first_skipped: list[str] = []

    def say(self, sentence: str) -> None:
        if len(self._said) < _MOST_KEPT:
            self._said[sentence] = None

    def skip(self, line: int, text: str) -> None:
        """Note a line that is no row, such as a title or a total."""
        self._skipped += 1
        if self._skipped <= _SKIPPED_SHOWN:
            self._first_skipped.append(f"line {line} ({shown(text.strip().strip(',;'), 40)})")

    def leave_unused(self, columns: tuple[str, ...]) -> None:
        if len(self.unused) < _MOST_KEPT:
            self.unused.update(dict.fromkeys(columns))

    def sentences(self) -> list[str]:
        sentences = list(self._said)
        if self.unused:
            sentences.append(f"Columns not used: {listed(list(self.unused))}.")
        if self._skipped:
            more = self._skipped - len(self._first_skipped)
            rest = f" and {more:,} more" if more else ""
            sentences.append(f"Skipped as titles, totals or remarks: {', '.join(self._first_skipped)}{rest}.")
        if self.short_rows:
            sentences.append(
                f"Rows shorter than the header, read with empty last cells: {self.short_rows:,}."
            )
        return sentences
