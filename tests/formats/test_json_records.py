import json

import pytest

from hitherto.errors import FileError

ROWS = [
    {"entity": "ada", "relation": "height", "value": 1.72, "at": 2019, "until": None, "confidence": 1},
    {"Subject": "ada", "Predicate": "worksAt", "Object": "Larch", "start": None, "end": "25/12/2020"},
    {"value": True, "relation": "active", "entity": 42, "colour": ["red"]},
    {"entity": "ada", "relation": "motto", "value": " as is ", "names": False, "at": "01/02/2020"},
]
MEANT = [
    {"entity": "ada", "relation": "height", "value": "1.72", "names": False, "at": "2019", "confidence": 1.0},
    {"entity": "ada", "relation": "worksAt", "value": "Larch", "names": True}
    | {"at": "unknown", "through": "2020-12-25"},
    {"entity": "42", "relation": "active", "value": "true", "names": False},
    {"entity": "ada", "relation": "motto", "value": " as is ", "names": False, "at": "2020-02-01"},
]


@pytest.mark.parametrize(
    "text",
    ["\n".join(map(json.dumps, ROWS)), json.dumps(ROWS, indent=2), json.dumps({"n": 4, "facts": ROWS})],
    ids=["lines", "list", "wrapped"],
)
def test_each_object_is_read_by_its_own_keys(read, text):
    result = read(text)
    assert (result.rows, result.refused) == (MEANT, {})
    assert "not used: 'colour'" in result.notes


def test_a_line_that_is_no_fact_is_refused_alone(read):
    fact = '{"entity": "a", "relation": "r", "value": %s}'
    lines = [fact % '"v"', '{"entity": "a"}', "{broken", "7", fact % "[1]", fact % "null", fact % "NaN"]
    codes = ["missing_field", "bad_json", "not_a_row", "nested_value", "blank_value", "blank_value"]
    result = read("\n".join(lines))
    assert (result.lines, result.codes) == ([1], dict(enumerate(codes, 2)))


def test_lists_are_rows_when_their_columns_are_named(read):
    assert read('[["a", "r", "b", 1999]]', columns="head,relation,tail,start").column("at") == ["1999"]


def test_objects_with_other_keys_ask_for_a_mapping(read):
    text = '[{"who": "a", "what": "r", "value": "v"}]'
    with pytest.raises(FileError, match=r"'who', 'what'.*--columns"):
        read(text)
    assert read(text, columns="entity=who,relation=what").column("entity") == ["a"]
