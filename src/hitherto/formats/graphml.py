"""A snapshot as GraphML: entities are nodes, properties their attributes, and edges keep their evidence."""

import re
from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape

from hitherto.formats.source import File
from hitherto.formats.target import open_target
from hitherto.graph.snapshot import Snapshot

_EDGE_FIELDS = ("relation", "at", "until", "known", "confidence", "source", "evidence", "id")
# Readers give these attributes a meaning of their own.
_RENAMED = {"source": "stated_by", "id": "row"}
_NODE_FIELDS = ("label", "same", "id")
# XML can't hold these at all, so they are spelled out.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# And these are written as references, which neither a parser nor a terminal changes or obeys.
_REFERRED = re.compile('["\t\n\r\x7f-\x9f\u2028-\u202e\u2066-\u2069]')


def write_graphml(snapshot: Snapshot, file: File) -> None:
    with open_target(file) as write:
        for line in _lines(snapshot):
            write(line + "\n")


def _lines(snapshot: Snapshot) -> Iterator[str]:
    main = snapshot.main_names()
    nodes: dict[str, dict[str, dict[str, None]]] = {name: {} for name in snapshot.same}
    for row in snapshot.rows:
        properties = nodes.setdefault(main.get(row.entity, row.entity), {})
        if row.names:
            nodes.setdefault(main.get(row.value, row.value), {})
        else:
            properties.setdefault(row.relation, {})[row.value] = None
    relations = sorted({relation for properties in nodes.values() for relation in properties})
    key_of = {relation: f"p{place}" for place, relation in enumerate(relations)}

    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    yield from (_key(name, "graph", name) for name in ("as_of", "as_known"))
    yield from (_key(name, "node", name) for name in ("label", "same"))
    yield from (
        _key(key, "node", f"property:{name}" if name in _NODE_FIELDS else name)
        for name, key in key_of.items()
    )
    yield from (_key(name, "edge", _RENAMED.get(name, name)) for name in _EDGE_FIELDS)
    yield '<graph edgedefault="directed">'
    yield _data({"as_of": snapshot.as_of, "as_known": snapshot.as_known})
    for name in sorted(nodes):
        said = {key_of[relation]: "\n".join(values) for relation, values in nodes[name].items()}
        others = "\n".join(snapshot.same.get(name, ())) or None
        yield f'<node id="{_text(name)}">{_data({"label": name, "same": others, **said})}</node>'
    for row in snapshot.rows:
        if row.names:
            source, target = (_text(main.get(name, name)) for name in (row.entity, row.value))
            data = _data({name: getattr(row, name) for name in _EDGE_FIELDS})
            yield f'<edge source="{source}" target="{target}">{data}</edge>'
    yield "</graph>"
    yield "</graphml>"


def _key(key: str, owner: str, name: str) -> str:
    kind = "double" if key == "confidence" else "string"
    return f'<key id="{key}" for="{owner}" attr.name="{_text(name)}" attr.type="{kind}"/>'


def _data(values: Mapping[str, object]) -> str:
    return "".join(
        f'<data key="{key}">{_text(str(value))}</data>' for key, value in values.items() if value is not None
    )


def _text(text: str) -> str:
    spelled = _NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", escape(text))
    return _REFERRED.sub(lambda found: f"&#{ord(found[0])};", spelled)
