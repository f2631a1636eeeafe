import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.errors import FileError
from hitherto.formats import source as source_module
from hitherto.formats.json_stream import Malformed, read_json
from hitherto.formats.source import open_source


def items(text, **options):
    with open_source(io.BytesIO(text.encode())) as source:
        return list(read_json(source, **options))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('{"a": 1}\n\n{"a": 2}', [1, 3]),
        ('{"a": 1},\r{"a": 2},\r', [1, 2]),
        ('[{"a": 1}, {"a": 2}]', [1, 1]),
        ('[\r\n {"a": 1},\r\n {\r\n"a": 2},\r\n]', [2, 3]),
        ('```json\n// rows\n[\n{"a": 1},\n{"a": 2}]\n```\n', [4, 5]),
        ('{\n"a": 1\n}\n{\n"a": 2\n}\n', [1, 4]),
        ('{"meta": {"n": 2},\n"rows": [{"a": 1},\n{"a": 2}], "next": null}', [2, 3]),
    ],
)
def test_each_item_comes_with_its_line(text, lines):
    assert items(text, within=["rows"]) == list(zip(lines, [{"a": 1}, {"a": 2}], strict=True))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e20, 1e20).map(lambda x: round(x, 9)) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(VALUES, max_size=5), st.integers(1, 9), st.sampled_from([None, 1]))
def test_a_list_reads_as_the_standard_library_reads_it_wherever_a_block_ends(values, block, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source_module, "_BLOCK_BYTES", block)
        assert [item for _, item in items(json.dumps(values, indent=indent))] == values


@pytest.mark.parametrize("bad", ['{"a": ', '{"a": 1, "a": 2}', '{"a": ' + "[" * 100_000], ids=len)
@pytest.mark.parametrize("place", [0, 1])
def test_a_broken_line_does_not_sink_the_others(bad, place):
    lines = ['{"a": 1}', '{"a": 1}']
    lines.insert(place, bad + "}")
    found = [item for _, item in items("\n".join(lines))]
    assert isinstance(found.pop(place), Malformed)
    assert found == [{"a": 1}, {"a": 1}]


@pytest.mark.parametrize(
    ("text", "said"),
    [('[\n{"a": 1},\n{"a" 2}]', "line 3"), ('[\n{"a": 1},\n', "cut short"), ("[" * 100_000, "nested")],
    ids=["colon", "cut", "deep"],
)
def test_broken_json_is_an_error_with_its_place(text, said):
    with pytest.raises(FileError, match=said):
        items(text)


def test_a_number_keeps_digits_that_a_float_would_lose():
    assert items("[0.5, 12345678901234567.89]") == [(1, 0.5), (1, "12345678901234567.89")]
