"""A file of labels for a graph of ids: an id, its label and any aliases on each line."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from hitherto import limits
from hitherto.errors import FileError, shown
from hitherto.formats.source import File, Source, open_source

LABEL, ALIAS = "label", "alias"
_ID_HEADING = re.compile(r"(?i)(.*[ _])?(id|qid|pid|key|code|entity|item|node|uri|subject|relation|number)")
_LABEL_HEADING = re.compile(r"(?i).*(label|name|title|text)(_\w\w)?")
_ALIAS_HEADING = re.compile(r"(?i).*(alias|aka|synonym|alt|also|other|former)")


def label_rows(file: File, *, encoding: str | None = None) -> list[dict[str, Any]]:
    """The file's assertions. Their start is unknown, since a label serves for all time."""
    with open_source(file, encoding=encoding) as source:
        lines = _json_lines(source) if source.head.lstrip().startswith("{") else _table_lines(source)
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
    for key, given in labels.items():
        names = given if isinstance(given, list) else [given]
        if not all(isinstance(name, str) for name in names):
            raise FileError(
                f"{source.name}: the label of {shown(key)} must be text, or a list of texts.", "bad_labels"
            )
        yield key, names


def _table_lines(source: Source) -> Iterator[tuple[str, list[str]]]:
    opening = source.head.lstrip().partition("\n")[0]
    separator = next((each for each in "\t,;" if each in opening), "\t")
    # Between tabs, a quote is part of the label: "Weird Al" Yankovic.
    rows = csv.reader(
        _within_limit(source, source.lines()),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if separator == "\t" else 0,
    )
    try:
        filled = (row for row in rows if any(map(str.strip, row)))
        first = next(filled, [])
        header = [cell.strip(' "') for cell in first]
        headed = first and _ID_HEADING.fullmatch(header[0]) and any(map(_LABEL_HEADING.fullmatch, header[1:]))
        columns = _name_columns(header) if headed else None
        for row in filled if headed or not first else chain([first], filled):
            if len(row) < 2 or not row[0].strip():
                raise FileError(
                    f"{source.name}, line {rows.line_num}: give an id, {separator!r} and a label.",
                    "bad_labels",
                )
            label, *others = [row[n] if n < len(row) else "" for n in columns] if columns else row[1:]
            yield row[0], [label, *(alias for cell in others for alias in cell.split("|"))]
    except csv.Error as why:
        raise FileError(f"{source.name}, line {rows.line_num}: {why}.", "bad_labels") from None


def _name_columns(header: list[str]) -> list[int]:
    """The label's column, and those of aliases. A description, say, is no name."""
    aliases = [n for n, heading in enumerate(header) if n and _ALIAS_HEADING.match(heading)]
    labels = [n for n, heading in enumerate(header) if n and _LABEL_HEADING.fullmatch(heading)]
    return list(dict.fromkeys(sorted(labels, key=aliases.__contains__)[:1] + aliases))
