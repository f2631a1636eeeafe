"""The SQL that finds entries.

Parameters are numbered alike throughout: $1 tenant, $2 scope, $3 entity, $4 relation, $5 as_known, $6 as_of.
Texts are given as their digests. OFFSET 0 keeps a subquery whole, which fixes the order of the loops.
"""

from struct import Struct

from hitherto.backends.base import Direction
from hitherto.backends.postgres.schema import digest
from hitherto.backends.postgres.tenant import IN_SCOPE
from hitherto.backends.postgres.terms import term
from hitherto.model.entry import NAMES

ENTRY = "entity, relation, value, at, until, known, confidence, flags, seen, provenance, evidence, line"

_first_bytes = Struct(">q").unpack_from


def scope_salt(scope: str) -> int:
    return int(_first_bytes(digest(scope))[0])


def short_address(content: bytes, salt: int) -> int:
    return int(_first_bytes(content)[0] ^ salt)


def select(where: str, columns: str = ENTRY) -> str:
    return f"SELECT {columns} FROM @entry WHERE tenant = $1 AND {where}"


def _headed(*selects: str) -> str:
    """One statement, and so one snapshot. The row with no entity has the stamp and the revision."""
    head = """
        SELECT NULL::text, NULL::text, NULL::text, stamp,
            (SELECT revision FROM @scope WHERE tenant = $1 AND scope = $2),
            NULL::bigint, NULL::float8, NULL::bigint, NULL::bigint, NULL::text, NULL::text, NULL::bigint
        FROM @tenant WHERE tenant = $1"""
    return " UNION ALL ".join([head, *(f"({each})" for each in selects)])


def _of_pair(column: str) -> str:
    return f"{column} = {term('$3')} AND relation_id = {term('$4')}"


_ENDS: dict[Direction, tuple[str, str]] = {"out": ("entity_id", "value_id"), "in": ("value_id", "entity_id")}
_KNOWN = "known <= $5"
_UNENDED = "(until IS NULL OR until > $6)"


def _covering(near: str, far: str) -> str:
    begun = select(
        f"{_of_pair(near)} AND at <= $6 AND {_KNOWN}",
        f"{ENTRY}, bool_or({_UNENDED}) OVER (PARTITION BY at, {far}) AS covers",
    )
    return _headed(f"SELECT {ENTRY} FROM ({begun}) e WHERE covers")


def _pairs_pointing_at(condition: str) -> str:
    subjects = select(f"{_of_pair('value_id')} {condition}", "DISTINCT entity_id, relation_id")
    pair = select(f"entity_id = s.entity_id AND relation_id = s.relation_id AND {_KNOWN}")
    return _headed(f"SELECT e.* FROM ({subjects}) s, LATERAL ({pair} OFFSET 0) e")


PAIR = select(f"{_of_pair('entity_id')} ORDER BY at, value_id")
ENTRIES = {
    direction: _headed(select(f"{_of_pair(near)} AND {_KNOWN} ORDER BY at, {far}"))
    for direction, (near, far) in _ENDS.items()
}
COVERING = {direction: _covering(*ends) for direction, ends in _ENDS.items()}
NEWEST_ROWS = select(
    f"{_of_pair('entity_id')} AND {_KNOWN} AND at <= $6 ORDER BY at DESC, value_id DESC LIMIT $7"
)
NEWEST = _headed(NEWEST_ROWS)
PAIRS_EVER_POINTING = _pairs_pointing_at("")
PAIRS_POINTING = _pairs_pointing_at(f"AND at <= $6 AND {_UNENDED}")
# $4 is as_known.
TOUCHING = _headed(
    select(f"entity_id = {term('$3')} AND known <= $4"),
    select(f"value_id = {term('$3')} AND entity_id != value_id AND flags & {NAMES} != 0 AND known <= $4"),
)
# $3 is the value, and $5 the entity. From the value's side, since this is asked of subjects that have many.
_OF_VALUE = f"{_of_pair('value_id')} AND entity_id IS NOT DISTINCT FROM {term('$5')}"
EVER_HAD = select(f"{_OF_VALUE} LIMIT 1", "1")
OF_VALUE = select(f"{_OF_VALUE} AND known <= $6 ORDER BY at")
BY_ADDRESS = select(f"address = $3 AND {IN_SCOPE} ORDER BY position")
OF_RELATION = select(f"scope = $2 AND relation_id IS NOT DISTINCT FROM {term('$3')} ORDER BY position")
