"""The SQL that finds entries.

Parameters are numbered alike throughout: ?1 scope, ?2 entity, ?3 relation, ?4 as_known, ?5 as_of.
CROSS JOIN fixes the order of the loops, so no plan depends on statistics.
"""

from hitherto.backends.base import Direction
from hitherto.model.entry import NAMES


def term(parameter: str) -> str:
    return f"(SELECT id FROM term WHERE scope = ?1 AND text = {parameter})"


def select(
    rows: str, where: str, *, entity: str = "", relation: str = "", value: str = "", before: str = ""
) -> str:
    """The entries `e` of `rows`. A text that the caller has as a parameter is not looked up again."""
    given = {"entity": entity, "relation": relation, "value": value}
    texts = ", ".join(parameter or f"{column}_term.text" for column, parameter in given.items())
    looked_up = [*(column for column, parameter in given.items() if not parameter), "provenance"]
    joins = " ".join(
        f"CROSS JOIN term {column}_term ON {column}_term.id = e.{column}" for column in looked_up
    )
    return f"""
        SELECT {before} {texts}, e.at, e.until, e.known, e.confidence, e.flags, e.seen,
               provenance_term.text, evidence_term.text, e.line
        FROM {rows} {joins} LEFT JOIN term evidence_term ON evidence_term.id = e.evidence
        WHERE {where}"""


def _headed(*selects: str) -> str:
    """One statement, and so one snapshot, whose first row has the stamp and the revision."""
    head = (
        "SELECT tenant.stamp, scope.revision" + ", NULL" * 10
        + " FROM scope CROSS JOIN tenant ON tenant.id = scope.tenant WHERE scope.id = ?1"
    )  # fmt: skip
    return " UNION ALL ".join([head, *selects])


def _of_pair(table: str, column: str) -> str:
    return f"{table}.{column} = {term('?2')} AND {table}.relation = {term('?3')}"


_COVERS = "c.at <= ?5 AND (c.until IS NULL OR c.until > ?5)"
_KNOWN = "e.known <= ?4"


def _covering(near: str, far: str, index: str) -> str:
    statements = (
        f"SELECT DISTINCT {near}, relation, at, {far} FROM entry c WHERE {_of_pair('c', near)} AND {_COVERS}"
    )
    rows = f"({statements}) s CROSS JOIN entry e INDEXED BY {index} USING (entity, relation, at, value)"
    return _headed(select(rows, _KNOWN, relation="?3", **{near: "?2"}))


def _pairs_pointing_at(condition: str) -> str:
    subjects = f"SELECT DISTINCT entity, relation FROM entry c WHERE {_of_pair('c', 'value')} {condition}"
    return _headed(
        select(f"({subjects}) s CROSS JOIN entry e USING (entity, relation)", _KNOWN, relation="?3")
    )


PAIR = select("entry e", _of_pair("e", "entity"), entity="?2", relation="?3")
ENTRIES: dict[Direction, str] = {
    "out": _headed(f"{PAIR} AND {_KNOWN}"),
    "in": _headed(select("entry e", f"{_of_pair('e', 'value')} AND {_KNOWN}", value="?2", relation="?3")),
}
COVERING: dict[Direction, str] = {
    "out": _covering("entity", "value", "entry_out"),
    "in": _covering("value", "entity", "entry_in"),
}
NEWEST = _headed(f"SELECT * FROM ({PAIR} AND {_KNOWN} AND e.at <= ?5 ORDER BY e.at DESC LIMIT ?6 + 0)")
PAIRS_EVER_POINTING = _pairs_pointing_at("")
PAIRS_POINTING = _pairs_pointing_at(f"AND {_COVERS}")
TOUCHING = _headed(
    select("entry e", f"e.entity = {term('?2')} AND {_KNOWN}", entity="?2"),
    select(
        "entry e",
        f"e.value = {term('?2')} AND e.entity != e.value AND e.flags & {NAMES} AND {_KNOWN}",
        value="?2",
    ),
)
# From the value's side, since this is asked of subjects that have many values.
EVER_HAD = f"""
    SELECT 1 FROM entry INDEXED BY entry_in
    WHERE value = {term("?4")} AND relation = {term("?3")} AND entity = {term("?2")} LIMIT 1"""
OF_RELATION = select("entry e", f"e.scope = ?1 AND e.relation = {term('?2')}", relation="?2")
BY_ADDRESS = select("entry e INDEXED BY entry_address", "e.address = ?2 AND e.scope = ?1")
# ?1 is a full-text query, ?2 as_known and ?3 the limit.
WITH_WORDS = select(
    "(SELECT rowid FROM term_words(?1) ORDER BY rowid DESC LIMIT ?3 + 0) w"
    " CROSS JOIN entry e INDEXED BY entry_in ON e.value = w.rowid",
    "e.known <= ?2 LIMIT ?3 + 0",
)
# ?5 is the value.
OF_VALUE = select(
    "entry e INDEXED BY entry_in",
    f"e.value = {term('?5')} AND {_of_pair('e', 'entity')} AND {_KNOWN}",
    entity="?2",
    relation="?3",
    value="?5",
)
