"""A file of labels for a graph of ids: an id, its label and any aliases on each line."""

import csv
import json
import re
import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from hitherto import limits
from hitherto.errors import FileError, shown
from hitherto.formats.json_stream import is_json
from hitherto.formats.source import File, Source, open_source

LABEL, ALIAS = "label", "alias"
_ID_HEADING = re.compile(r"(?i)(.*[ _])?(id|qid|pid|key|code|entity|item|node|uri|subject|relation|number)")
_LABEL_HEADING = re.compile(r"(?i).*(label|name|title|text)(_\w\w)?")
_ALIAS_HEADING = re.compile(r"(?i).*(alias|aka|synonym|alt|also|other|former)")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def label_rows(file: File, *, encoding: str | None = None) -> list[dict[str, Any]]:
    """The file's assertions. Their start is unknown, since a label serves for all time."""
    with open_source(file, encoding=encoding) as source:
        if not source.head:
            raise FileError(f"{source.name} is empty. Check the program that wrote it.", "empty_file")
        is_object = source.head.lstrip().startswith("{") or is_json(source)
        lines = _json_lines(source) if is_object else _table_lines(source)
        return [
            {"entity": key, "relation": ALIAS if place else LABEL, "value": name.strip(), "at": "unknown",
             "source": "labels"}
            for key, names in lines
            for place, name in enumerate(names)
            if name.strip()
        ]  # fmt: skip


def _within_limit(source: Source, pieces: Iterator[str]) -> Iterator[str]:
    length = 0
    for piece in pieces:
        if (length := length + len(piece)) > limits.LABELS_CHARS:
            raise FileError(
                f"{source.name} has over {limits.LABELS_CHARS:,} characters. Split it.", "too_large"
            )
        yield piece


def _json_lines(source: Source) -> Iterator[tuple[str, list[str]]]:
    try:
        labels = json.loads("".join(_within_limit(source, source.chunks())))
    except (ValueError, RecursionError) as why:
        raise FileError(
            f"{source.name} is not one JSON object from ids to labels: {why}.", "bad_labels"
        ) from None
    if not isinstance(labels, dict):
        raise FileError(f'{source.name} must be one JSON object, such as {{"Q1": "Ada"}}.', "bad_labels")
    for key, given in labels.items():
        names = given if isinstance(given, list) else [given]
        if not all(isinstance(name, str) for name in names):
            raise FileError(
                f"{source.name}: the label of {shown(key)} must be text, or a list of texts.", "bad_labels"
            )
        yield key, names


def _table_lines(source: Source) -> Iterator[tuple[str, list[str]]]:
    top = source.head.split("\n", limits.TITLE_LINES)[: limits.TITLE_LINES]
    separator, opening = next(((each, line) for line in top for each in "\t,;" if each in line), ("\t", ""))
    # Between tabs, a quote is part of the label ("Weird Al" Yankovic), unless the ids are in quotes too.
    is_verbatim = separator == "\t" and not opening.startswith('"')
    rows = csv.reader(
        _within_limit(source, source.lines()),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_verbatim else csv.QUOTE_MINIMAL,
    )
    try:
        plain = (list(map(_unquoted, row)) for row in rows) if is_verbatim else rows
        filled = ((rows.line_num, row) for row in plain if any(map(str.strip, row)))
        first = list(islice(filled, limits.TITLE_LINES))
        place = next((n for n, (_, row) in enumerate(first) if sum(map(bool, map(str.strip, row))) > 1), None)
        columns = None if place is None else _columns([cell.strip(' "') for cell in first[place][1]])
        # Lines of one cell are titles only if a header follows.
        for line, row in chain(first[place + 1 :] if columns and place is not None else first, filled):
            cells = [row[n] if n < len(row) else "" for n in columns] if columns else row
            if len(row) < 2 or not cells[0].strip():
                raise FileError(
                    f"{source.name}, line {line}: give an id, {separator!r} and a label.", "bad_labels"
                )
            yield cells[0], [cells[1], *(alias for cell in cells[2:] for alias in cell.split("|"))]
    except csv.Error as why:
        raise FileError(f"{source.name}, line {rows.line_num}: {why}.", "bad_labels") from None


def _unquoted(cell: str) -> str:
    """Between tabs, a spreadsheet still quotes a cell that holds a comma or a quote."""
    if _QUOTED.fullmatch(cell) and ("," in cell or '""' in cell[1:-1]):
        return cell[1:-1].replace('""', '"')
    return cell


def _columns(header: list[str]) -> list[int] | None:
    """The columns of the id, the label and aliases, if this is a header. A description, say, is no name."""
    key = next((n for n, heading in enumerate(header) if _ID_HEADING.fullmatch(heading)), None)
    aliases = [n for n, heading in enumerate(header) if n != key and _ALIAS_HEADING.match(heading)]
    labels = [n for n, heading in enumerate(header) if n != key and _LABEL_HEADING.fullmatch(heading)]
    if not labels and any(header[n].lower() in ("alias", "aliases") for n in aliases):
        labels = [sys.maxsize]  # No row has such a column, so each label is blank.
    # A row such as "Q7, entity, name" starts with no heading.
    if key is None or not labels or (header[0] and 0 not in (key, *labels, *aliases)):
        return None
    return list(dict.fromkeys([key, min(labels, key=set(aliases).__contains__), *aliases]))
