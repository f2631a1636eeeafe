"""The tables of a store, and how they come to be.

Every table but `store` and `scrub_due` belongs to tenants: its keys start with the tenant, and its numbers
come from the tenant's row. There are no sequences and no foreign keys, so all can be partitioned alike.

Where a table has several indexes, each is partial on its second column not being NULL, which it never is. So
only a query that names that column can use it. The planner knows nothing of one tenant's size, and would else
take any index that starts with the tenant.
"""

import zlib
from hashlib import blake2b

from hitherto.backends.postgres import laying_out
from hitherto.backends.postgres.address import Address
from hitherto.backends.postgres.layout import PLAIN, Layout
from hitherto.backends.postgres.session import Session
from hitherto.errors import StoreError

_OLDEST_SERVER = 14

_FIRST = """
-- floor is above every number of the tenants that were dropped, which other processes may remember.
-- replica_lag is the longest that any process trusts a replica, and so how long an erasure waits.
CREATE TABLE @store (
    application  TEXT NOT NULL,
    format       integer NOT NULL,
    floor        bigint NOT NULL,
    replica_lag  double precision NOT NULL,
    partitions   integer NOT NULL,
    nodes        TEXT NOT NULL,
    row_security boolean NOT NULL
);
INSERT INTO @store VALUES ('hitherto', 0, 0, 0, 0, '', false);
CREATE TABLE @scrub_due (erasure bigint NOT NULL);
-- The tenant's clock and its write lock, then the last number of each kind that it has given out.
CREATE TABLE @tenant (
    tenant    TEXT PRIMARY KEY,
    stamp     bigint NOT NULL,
    positions bigint NOT NULL,
    terms     bigint NOT NULL,
    turns     bigint NOT NULL,
    records   bigint NOT NULL,
    embedders bigint NOT NULL,
    revisions bigint NOT NULL
);
CREATE TABLE @scope (
    tenant   TEXT NOT NULL,
    scope    TEXT NOT NULL,
    revision bigint NOT NULL,
    erasures bigint NOT NULL,
    PRIMARY KEY (tenant, scope)
);
-- A text's id implies its scope. Its digest stands for it, since a text may be too long for an index.
CREATE TABLE @term (
    tenant TEXT NOT NULL,
    scope  TEXT NOT NULL,
    digest bytea NOT NULL,
    id     bigint NOT NULL,
    PRIMARY KEY (tenant, scope, digest)
);
-- The tokenizer's words of each term. rest is the part of a word that is too long for the index.
CREATE TABLE @word (
    tenant TEXT NOT NULL,
    scope  TEXT NOT NULL,
    word   TEXT NOT NULL,
    rest   TEXT NOT NULL,
    term   bigint NOT NULL
);
CREATE INDEX word_term ON @word (tenant, scope, word, term);
-- The terms that stand as a relation, provenance or evidence. No index leads from them to their entries.
CREATE TABLE @unindexed_term (
    tenant TEXT NOT NULL,
    scope  TEXT NOT NULL,
    term   bigint NOT NULL,
    PRIMARY KEY (tenant, scope, term)
);
CREATE TABLE @relation (
    tenant      TEXT NOT NULL,
    scope       TEXT NOT NULL,
    name        TEXT NOT NULL,
    term        bigint NOT NULL,
    has_scalars boolean NOT NULL,
    PRIMARY KEY (tenant, scope, name)
);
-- An entry has its texts as well as their ids, so that a read joins nothing, on whichever node it lies.
-- address is the start of the content address, mixed with the scope's name.
CREATE TABLE @entry (
    position      bigint NOT NULL,
    address       bigint,
    entity_id     bigint,
    relation_id   bigint NOT NULL,
    value_id      bigint,
    provenance_id bigint NOT NULL,
    evidence_id   bigint,
    tenant        TEXT NOT NULL,
    scope         TEXT,
    entity        TEXT NOT NULL,
    relation      TEXT NOT NULL,
    value         TEXT NOT NULL,
    at            bigint NOT NULL,
    until         bigint,
    known         bigint NOT NULL,
    confidence    double precision NOT NULL,
    flags         bigint NOT NULL,
    seen          bigint,
    provenance    TEXT NOT NULL,
    evidence      TEXT,
    line          bigint
);
CREATE UNIQUE INDEX entry_scope ON @entry (tenant, scope, position) WHERE scope IS NOT NULL;
CREATE INDEX entry_out ON @entry (tenant, entity_id, relation_id, at, value_id) WHERE entity_id IS NOT NULL;
CREATE INDEX entry_in ON @entry (tenant, value_id, relation_id, at, entity_id) WHERE value_id IS NOT NULL;
CREATE INDEX entry_address ON @entry (tenant, address) WHERE address IS NOT NULL;
-- id_key and session_key are digests of the scope with the id, and with the session.
CREATE TABLE @turn (
    tenant      TEXT NOT NULL,
    scope       TEXT,
    number      bigint NOT NULL,
    id_key      bytea,
    session_key bytea,
    passages    bytea NOT NULL,
    terms       bytea NOT NULL,
    counts      bytea NOT NULL,
    id          bytea NOT NULL,
    session     TEXT NOT NULL,
    role        TEXT NOT NULL,
    speaker     TEXT,
    text        TEXT NOT NULL,
    at          bigint NOT NULL,
    precision   bigint NOT NULL,
    utc_offset  bigint NOT NULL,
    known       bigint NOT NULL,
    dated       boolean NOT NULL,
    message_id  TEXT,
    authority   double precision,
    metadata    TEXT NOT NULL,
    written_by  TEXT NOT NULL
);
CREATE UNIQUE INDEX turn_scope ON @turn (tenant, scope, number) WHERE scope IS NOT NULL;
CREATE UNIQUE INDEX turn_id ON @turn (tenant, id_key) WHERE id_key IS NOT NULL;
CREATE INDEX turn_session ON @turn (tenant, session_key, number) WHERE session_key IS NOT NULL;
CREATE TABLE @embedder (
    tenant TEXT NOT NULL,
    id     bigint NOT NULL,
    active boolean NOT NULL,
    name   TEXT NOT NULL,
    named  boolean NOT NULL,
    probe  bytea NOT NULL,
    PRIMARY KEY (tenant, id)
);
-- data is the vectors of the turn's passages, as little-endian float16.
CREATE TABLE @vector (
    tenant   TEXT NOT NULL,
    embedder bigint NOT NULL,
    scope    TEXT NOT NULL,
    turn     bigint NOT NULL,
    data     bytea NOT NULL,
    PRIMARY KEY (tenant, embedder, scope, turn)
);
CREATE TABLE @job (
    tenant       TEXT NOT NULL,
    scope        TEXT NOT NULL,
    leased_until bigint NOT NULL,
    turn         bigint NOT NULL,
    claims       TEXT,
    attempts     bigint NOT NULL,
    error        TEXT,
    PRIMARY KEY (tenant, scope, turn)
);
-- place is the order of writing. keys are those of decision_key, packed. address is that of row, as in entry.
CREATE TABLE @decision (
    tenant  TEXT NOT NULL,
    scope   TEXT,
    id      TEXT NOT NULL,
    known   bigint NOT NULL,
    keys    bytea NOT NULL,
    filed   bytea,
    address bigint,
    body    TEXT NOT NULL,
    turn    bigint,
    said    bigint NOT NULL,
    place   bigint NOT NULL
);
CREATE UNIQUE INDEX decision_scope ON @decision (tenant, scope, id) WHERE scope IS NOT NULL;
CREATE INDEX decision_turn ON @decision (tenant, turn) WHERE turn IS NOT NULL;
CREATE TABLE @decision_key (
    tenant TEXT NOT NULL,
    scope  TEXT NOT NULL,
    key    bigint NOT NULL,
    said   bigint NOT NULL,
    turn   bigint NOT NULL,
    id     TEXT NOT NULL,
    PRIMARY KEY (tenant, scope, key, said, turn, id)
);
""".replace("TEXT", 'text COLLATE "C"')

# Each takes a store from the format that is its index to the next. A second must reach partitions too.
MIGRATIONS = [_FIRST]

# All of a tenant's rows in one of `SCOPE_TABLES`, said so that an index serves.
OF_TENANT = "tenant = $1 AND scope IS NOT NULL"

_TABLES = """
    SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = $1 AND relkind IN ('r', 'p', 'f', 'v', 'm')"""
_BYPASSES = "SELECT 1 FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolbypassrls)"


def digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def prepare(session: Session, address: Address, to_node: laying_out.ToNode, *, create: bool) -> Layout:
    """Check the store, and make or migrate it if need be. Of many that try at once, one does it."""
    _check_server(session, address)
    found = _format(session, address)
    if not found and not create:
        raise StoreError(
            f"There is no store at {address}. Check the address, or write to it first.", "no_store"
        )
    if found < len(MIGRATIONS):
        _migrate(session, address, to_node)
    [(partitions, nodes, row_security)] = session.rows("SELECT partitions, nodes, row_security FROM @store")
    layout = Layout(partitions, tuple(filter(None, nodes.split(","))), row_security)
    if address.layout not in (None, layout):
        raise StoreError(
            f"{address} was made with {layout}, and that can't be changed. "
            "Leave those options out, or use `hitherto copy` to move it to a new schema.",
            "other_layout",
        )
    return layout


def _migrate(session: Session, address: Address, to_node: laying_out.ToNode) -> None:
    session.script("BEGIN ISOLATION LEVEL READ COMMITTED")
    session.run(
        "SELECT pg_advisory_xact_lock($1)",
        zlib.crc32(address.schema.encode()) | int.from_bytes(b"hthr") << 32,
    )
    found = _format(session, address)
    if steps := ";".join(MIGRATIONS[found:]):
        laying_out.create_schema(session)
        session.script(steps)
        if not found and address.layout and address.layout != PLAIN:
            laying_out.lay_out(session, address.layout, steps, to_node)
        laying_out.keep_texts_out_of_statistics(session)
        session.run("UPDATE @store SET format = $1", len(MIGRATIONS))
    session.commit()


def _check_server(session: Session, address: Address) -> None:
    if (version := session.info.server_version // 10_000) < _OLDEST_SERVER:
        raise StoreError(
            f"{address} is on PostgreSQL {version}. Use {_OLDEST_SERVER} or later.", "unsupported_server"
        )
    if address.layout and address.layout.row_security and session.rows(_BYPASSES):
        raise StoreError(
            f"Row-level security would not bind the role of {address}. "
            "Connect as one that is neither SUPERUSER nor BYPASSRLS.",
            "bypasses_row_security",
        )
    encoding = session.info.parameter_status("server_encoding")
    if encoding not in ("UTF8", "SQL_ASCII", None):
        raise StoreError(
            f"The database of {address} is in {encoding}, which can't hold all text. Use one in UTF8.",
            "unsupported_server",
        )


def _format(session: Session, address: Address) -> int:
    """0 if the schema has nothing in it yet. Raises if it has something that is not our store."""
    tables = {name for (name,) in session.rows(_TABLES, address.schema)}
    if not tables:
        return 0
    marks = session.rows("SELECT * FROM @store") if tables >= {"store", "scrub_due", "tenant"} else []
    if len(marks) != 1 or marks[0][0] != "hitherto":
        raise StoreError(
            f"{address} is not a hitherto store, and was left as it is. Name another schema.", "not_a_store"
        )
    found: int = marks[0][1]
    if found > len(MIGRATIONS):
        raise StoreError(
            f"{address} has format {found}, and this hitherto reads up to {len(MIGRATIONS)}. "
            "Upgrade hitherto.",
            "newer_format",
        )
    return found
