"""The tables of a store file, and the check that a file is one.

Terms belong to one scope, so an index that is led by a term is led by its tenant and scope too.
"""

import apsw

from hitherto.errors import StoreError

APPLICATION_ID = int.from_bytes(b"hthr")
FORMAT_VERSION = 1

_TABLES = """
CREATE TABLE tenant (
    id    INTEGER PRIMARY KEY,
    name  TEXT NOT NULL UNIQUE,
    stamp INTEGER NOT NULL
);
-- Readers keep scope ids, so none is ever used twice.
CREATE TABLE scope (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant   INTEGER NOT NULL,
    name     TEXT NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,
    erasures INTEGER NOT NULL DEFAULT 0,
    UNIQUE (tenant, name)
);
-- A row for each erasure whose bytes may still be in the file.
CREATE TABLE unscrubbed (erasure INTEGER PRIMARY KEY AUTOINCREMENT);
CREATE TABLE term (
    id    INTEGER PRIMARY KEY,
    scope INTEGER NOT NULL,
    text  TEXT NOT NULL,
    UNIQUE (scope, text)
);
CREATE VIRTUAL TABLE term_words USING fts5(words, content='', columnsize=0, detail=none, tokenize=ascii);
-- The terms that stand as a relation, provenance or evidence. No index leads from them to their entries.
CREATE TABLE unindexed_term (term INTEGER PRIMARY KEY);
CREATE TABLE relation (
    scope       INTEGER NOT NULL,
    term        INTEGER NOT NULL,
    has_scalars INTEGER NOT NULL,
    PRIMARY KEY (scope, term)
) WITHOUT ROWID;
-- entity, relation, value, provenance and evidence are terms. address is the start of the content address.
CREATE TABLE entry (
    position   INTEGER PRIMARY KEY,
    scope      INTEGER NOT NULL,
    address    INTEGER NOT NULL,
    entity     INTEGER NOT NULL,
    relation   INTEGER NOT NULL,
    value      INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    until      INTEGER,
    known      INTEGER NOT NULL,
    confidence REAL NOT NULL,
    flags      INTEGER NOT NULL,
    seen       INTEGER,
    provenance INTEGER NOT NULL,
    evidence   INTEGER,
    line       INTEGER
);
-- passages, terms and counts are the packed text. The text comes last, so that loading an index skips it.
CREATE TABLE turn (
    number     INTEGER PRIMARY KEY AUTOINCREMENT,
    scope      INTEGER NOT NULL,
    id         BLOB NOT NULL,
    session    TEXT NOT NULL,
    role       TEXT NOT NULL,
    speaker    TEXT,
    at         INTEGER NOT NULL,
    precision  INTEGER NOT NULL,
    utc_offset INTEGER NOT NULL,
    known      INTEGER NOT NULL,
    dated      INTEGER NOT NULL,
    message_id TEXT,
    authority  REAL,
    metadata   TEXT NOT NULL,
    written_by TEXT NOT NULL,
    passages   BLOB NOT NULL,
    terms      BLOB NOT NULL,
    counts     BLOB NOT NULL,
    text       TEXT NOT NULL,
    UNIQUE (scope, id)
);
CREATE INDEX turn_scope ON turn (scope);
CREATE INDEX turn_session ON turn (scope, session);
CREATE TABLE embedder (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant INTEGER NOT NULL,
    active INTEGER NOT NULL,
    name   TEXT NOT NULL,
    named  INTEGER NOT NULL,
    probe  BLOB NOT NULL
);
CREATE INDEX embedder_tenant ON embedder (tenant);
-- data is the vectors of the turn's passages, as little-endian float16.
CREATE TABLE vector (
    embedder INTEGER NOT NULL,
    scope    INTEGER NOT NULL,
    turn     INTEGER NOT NULL,
    data     BLOB NOT NULL,
    UNIQUE (embedder, scope, turn)
);
CREATE TABLE job (
    turn         INTEGER PRIMARY KEY,
    scope        INTEGER NOT NULL,
    leased_until INTEGER NOT NULL,
    attempts     INTEGER NOT NULL,
    error        TEXT,
    claims       TEXT
);
CREATE INDEX job_scope ON job (scope);
-- keys are those of decision_key, packed. row is a content address, and address its start, as in entry.
CREATE TABLE decision (
    scope   INTEGER NOT NULL,
    id      TEXT NOT NULL,
    turn    INTEGER NOT NULL,
    said    INTEGER NOT NULL,
    known   INTEGER NOT NULL,
    keys    BLOB NOT NULL,
    row     BLOB,
    address INTEGER,
    body    TEXT NOT NULL,
    UNIQUE (scope, id)
);
CREATE INDEX decision_turn ON decision (turn);
CREATE TABLE decision_key (
    scope INTEGER NOT NULL,
    key   INTEGER NOT NULL,
    said  INTEGER NOT NULL,
    turn  INTEGER NOT NULL,
    id    TEXT NOT NULL,
    PRIMARY KEY (scope, key, said, turn, id)
) WITHOUT ROWID;
"""

# Both directions carry the whole entry: going back to the table would cost a hub's read half as much again.
_DETAILS = "until, known, confidence, flags, seen, provenance, evidence, line"
ENTRY_INDEXES = {
    "entry_out": f"(entity, relation, at, value, {_DETAILS})",
    "entry_in": f"(value, relation, at, entity, {_DETAILS})",
    "entry_address": "(address, scope)",
    "entry_scope": "(scope)",
}


def create_entry_indexes(connection: apsw.Connection) -> None:
    for name, columns in ENTRY_INDEXES.items():
        connection.execute(f"CREATE INDEX {name} ON entry {columns}")


def create(connection: apsw.Connection) -> None:
    connection.execute(_TABLES)
    create_entry_indexes(connection)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}")


def is_blank(connection: apsw.Connection, path: str) -> bool:
    """Whether the database has nothing in it yet. Raises if it has something that is not our store."""
    application, version, objects = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
        " FROM pragma_application_id, pragma_user_version"
    ).get
    if (application, version, objects) == (0, 0, 0):
        return True
    if application != APPLICATION_ID:
        raise not_a_store(path)
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{path} has format {version}, and this hitherto reads up to {FORMAT_VERSION}. Upgrade hitherto.",
            "newer_format",
        )
    return False


def not_a_store(path: str) -> StoreError:
    return StoreError(
        f"{path} is not a hitherto store, and was left as it is. Give another path.", "not_a_store"
    )
