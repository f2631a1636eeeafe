"""Turns the empty tables of a new store into partitions, here or on nodes, and walls its tenants apart.

Every table has the same hash of the tenant, so a tenant's clock lies with all its rows, and a write commits
on one server. Keys and indexes belong to the partitions: a parent with foreign ones can have none.
"""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import TypeAlias

from hitherto.backends.postgres.layout import (
    EVERY_TENANT_SETTING,
    TENANT_SETTING,
    TENANT_TABLES,
    Layout,
    suffix,
)
from hitherto.backends.postgres.session import Session
from hitherto.errors import StoreError

# Connects to the server that a foreign server's name stands for.
ToNode: TypeAlias = Callable[[str], AbstractContextManager[Session]]

_ANY_TABLE = re.compile(rf"@(?:{'|'.join(TENANT_TABLES)})\b")
_NAMES = re.compile(rf"{_ANY_TABLE.pattern}|(?<=INDEX )\w+")
_BATCHED = "OPTIONS (batch_size '1000')"
_POLICY = (
    f"tenant = current_setting('{TENANT_SETTING}', true)"
    f" OR current_setting('{EVERY_TENANT_SETTING}', true) = 'on'"
)
_UNSAMPLE = """
    SELECT relname, string_agg(format('ALTER %I SET STATISTICS 0', attname), ', ') FROM pg_attribute
    JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = $1 AND relkind IN ('r', 'p') AND NOT relispartition AND attnum > 0
    AND atttypid IN ('text'::regtype, 'bytea'::regtype) GROUP BY 1"""


def for_partition(definitions: str, ending: str) -> str:
    """Of these statements, those about tenants' tables, with the names that they have in a partition."""
    statements = filter(_ANY_TABLE.search, re.sub(r"--.*", "", definitions).split(";"))
    return _NAMES.sub(rf"\g<0>{ending}", ";".join(statements))


def create_schema(session: Session) -> None:
    # Not IF NOT EXISTS, which needs the right to create even when there is nothing to do.
    if not session.rows("SELECT 1 FROM pg_namespace WHERE nspname = $1", session.schema):
        session.script(f'CREATE SCHEMA "{session.schema}"')


def keep_texts_out_of_statistics(session: Session) -> None:
    """The planner's samples would keep texts that were erased."""
    changes = session.rows(_UNSAMPLE, session.schema)
    session.script(";".join(f"ALTER TABLE @{table} {change}" for table, change in changes))


def lay_out(session: Session, layout: Layout, definitions: str, to_node: ToNode) -> None:
    """Call it in the transaction that made the tables from `definitions`."""
    if layout.partitions:
        _partition(session, layout, definitions)
    if layout.row_security:
        for name in (table + ending for table in TENANT_TABLES for ending in {"", *layout.suffixes()}):
            # FORCE, because the role owns the tables.
            session.script(
                f"ALTER TABLE @{name} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;"
                f"CREATE POLICY own_tenant ON @{name} USING ({_POLICY})"
            )
    session.run(
        "UPDATE @store SET (partitions, nodes, row_security) = ($1, $2, $3)",
        layout.partitions,
        ",".join(layout.nodes),
        layout.row_security,
    )
    _make_on_nodes(session, layout, definitions, to_node)


def _partition(session: Session, layout: Layout, definitions: str) -> None:
    for table in TENANT_TABLES:
        session.script(
            f"ALTER TABLE @{table} RENAME TO pattern;"
            f"CREATE TABLE @{table} (LIKE @pattern) PARTITION BY HASH (tenant); DROP TABLE @pattern"
        )
    for number in range(layout.partitions):
        ending, node = suffix(number), layout.node_of(number)
        bounds = f"FOR VALUES WITH (MODULUS {layout.partitions}, REMAINDER {number})"
        if node is None:
            session.script(for_partition(definitions, ending))
            step = "ALTER TABLE @{0} ATTACH PARTITION @{0}{1} {2}"
        else:
            step = 'CREATE FOREIGN TABLE @{0}{1} PARTITION OF @{0} {2} SERVER "{3}" ' + _BATCHED
        session.script(";".join(step.format(table, ending, bounds, node) for table in TENANT_TABLES))


def _make_on_nodes(session: Session, layout: Layout, definitions: str, to_node: ToNode) -> None:
    with ExitStack() as stack:
        made = []
        for node in layout.nodes:
            # Fails now, and not at some tenant's first write, if the first server can't reach the node.
            session.script(
                f'CREATE FOREIGN TABLE @probe (amname name) SERVER "{node}"'
                " OPTIONS (schema_name 'pg_catalog', table_name 'pg_am');"
                "SELECT 1 FROM @probe LIMIT 1; DROP FOREIGN TABLE @probe"
            )
            there = stack.enter_context(to_node(node))
            # Two names for one database would else wait for each other.
            there.script("BEGIN; SET LOCAL lock_timeout = '5s'")
            if there.rows("SELECT 1 FROM pg_class WHERE relnamespace = to_regnamespace($1)", there.schema):
                raise StoreError(
                    f"On the node {node}, the schema {there.schema} is not empty, and was left as it is. "
                    "Name another schema, or drop that one.",
                    "not_a_store",
                )
            create_schema(there)
            there.script(";".join(for_partition(definitions, ending) for ending in layout.suffixes(node)))
            keep_texts_out_of_statistics(there)
            made.append(there)
        for there in made:
            there.commit()
