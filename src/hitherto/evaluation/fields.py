"""YAML read as text that knows its line.

No scalar is given a type by its looks, so 07700900412 stays a phone number and `no` stays a word.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from hitherto import limits
from hitherto.errors import Error, FileError, shown
from hitherto.formats.chats.stamps import Stamps
from hitherto.formats.source import open_source
from hitherto.model.instant import Instant

# Around a key that was copied from a page or a chat.
_FENCE = re.compile(r"(?m)^```\w*")
_NULL = "tag:yaml.org,2002:null"


@dataclass(frozen=True)
class Field:
    """A named part of a file. One that is left out has no node, and the line of the map that lacks it."""

    file: str
    name: str
    line: int
    node: yaml.Node | None

    def __bool__(self) -> bool:
        return self.node is not None and self.node.tag != _NULL

    def __getitem__(self, name: str) -> "Field":
        return self.fields().get(name, Field(self.file, name, self.line, None))

    def refusal(self, why: str) -> FileError:
        return FileError(f"{self.file}, line {self.line}: {why}", "bad_key")

    def fields(self) -> dict[str, "Field"]:
        fields = self._own_fields()
        for merged in fields.pop("<<").items() if "<<" in fields else []:
            fields = merged._own_fields() | fields
        return fields

    def items(self) -> list["Field"]:
        """A list's items. A single value counts as a list of one."""
        if isinstance(self.node, yaml.SequenceNode):
            return list(filter(None, (self._part(f"an entry of {self.name}", n) for n in self.node.value)))
        return [self] if self else []

    def text(self, default: str | None = None) -> str:
        if self and not isinstance(self.node, yaml.ScalarNode):
            raise self.refusal(f"{self.name} must be one value. Put it in quotes if it has a colon.")
        text = " ".join(self.node.value.split()) if self and self.node else ""
        if text:
            return text
        if default is None:
            raise self.refusal(f"this entry has no {self.name}. Add one.")
        return default

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self.items())

    def date(self) -> Instant | None:
        text = self.text("")
        if text.lower() in ("", "none", "null"):
            return None
        try:
            return Instant.parse(text if re.fullmatch(r"\d{4}(-\d\d)?", text) else _iso(text))
        except Error:
            raise self.refusal(
                f"{self.name} ({shown(text)}) is not one clear date. Write it as 2025-03-14, 2025-03 or 2025."
            ) from None

    def _own_fields(self) -> dict[str, "Field"]:
        if not self:
            return {}
        if not isinstance(self.node, yaml.MappingNode):
            raise self.refusal(f"{self.name} must be a map. Write each of its fields as `name: value`.")
        fields: dict[str, Field] = {}
        for name_node, node in self.node.value:
            name = re.sub(r"[\s-]+", "_", self._part("name", name_node).text().lower())
            if name in fields:
                raise self._part(name, name_node).refusal(f"{name} is given twice. Join the two.")
            fields[name] = self._part(name, node)
        return fields

    def _part(self, name: str, node: yaml.Node) -> "Field":
        return Field(self.file, name, node.start_mark.line + 1, node)


def _iso(text: str) -> str:
    stamps = Stamps(None)
    stamps.dates.all_seen = True
    return stamps.read(text) or ""


def read_yaml(path: Path) -> Field:
    with open_source(path) as source:
        name, text = source.name, ""
        for chunk in source.chunks():
            text += chunk
            if len(text) > limits.KEY_CHARACTERS:
                raise FileError(f"{name} has over {limits.KEY_CHARACTERS:,} characters. Split it.", "bad_key")
    text = _FENCE.sub("", text)
    # YAML allows neither in an indent, but editors and web pages put them there.
    text = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].replace("\t", "  "), text.replace("\xa0", " "))
    try:
        return Field(name, "the key", 1, yaml.compose(text, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise FileError(
            f"{name}, line {line}: It is not YAML ({error.problem}). Fix it.", "bad_key"
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise FileError(f"{name} has control characters or nests too deeply. Fix it.", "bad_key") from None
