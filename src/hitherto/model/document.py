"""The names under which documents and notes are stored.

A passage is a turn whose session is its document's key and whose role is `DOCUMENT`. A note is a document of
one passage with the role `NOTE`. Every row that a document files has the source `source_of(key)`: its facts,
and under `entity_of(key)` its versions and the lives of its passages. So the session and the source together
are all that there is of it.
"""

from hashlib import blake2b

# Roles, relations and entities that start so are the store's own.
OWN = "hitherto:"

DOCUMENT, NOTE = f"{OWN}document", f"{OWN}note"
VERSION, PASSAGE = f"{OWN}version", f"{OWN}passage"
# The value of a version's row, by which an index finds them all. It is no word, so no search meets it.
MARKS = {DOCUMENT: "§", NOTE: "¶"}

SOURCE_PREFIX = "document:"
NOTE_PREFIX = "note:"
# The relation of a [[link]] that stands in prose.
LINKS_TO = "links_to"


def source_of(key: str) -> str:
    return SOURCE_PREFIX + key


def entity_of(key: str) -> str:
    """Hashed, so that the words of a path are not taken for the name of something."""
    return OWN + blake2b(key.encode(), digest_size=16).hexdigest()


def is_bookkeeping(relation: str) -> bool:
    """Whether rows of this relation are the store's own records, and so no facts to show or reason with."""
    return relation.startswith(OWN)


def citation(key: str, heading: str) -> str:
    return f"{key} > {heading}" if heading else key
