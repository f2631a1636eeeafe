import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.errors import FileError, InvalidInput

HEADER = "subject,relation,object,start,end\n"
ZOE = "Zoë Müller,worksAt,Café Nord,2015-03-14,2018-11-25\n"
ADA = "Ada Byrne,worksAt,Larch,2019-01-02,\n"
CLEAN = HEADER + ZOE + ADA
EDGE = {"relation": "worksAt", "names": True}
MEANT = [
    {**EDGE, "entity": "Zoë Müller", "value": "Café Nord", "at": "2015-03-14", "through": "2018-11-25"},
    {**EDGE, "entity": "Ada Byrne", "value": "Larch", "at": "2019-01-02"},
]


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


SAVED_AS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs with the last ones trimmed": CLEAN.replace(",\n", "\n").replace(",", "\t"),
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "excel unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "all quoted, with a mark": "\ufeff" + each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "spaces around quotes": each_line(lambda line: '"' + line.replace(",", '" , "') + '"'),
    "titles": 'Staff; past and present,,,,\n"Exported: 1 May, 2024"\n\n,,,,\n' + CLEAN,
    "two-row header": "Who,,What,When,\n" + CLEAN,
    "empty rows": HEADER + "\n" + ZOE + ",,,,\n  \n" + ADA + ",,,,\n\n\x1a",
    "empty columns": each_line(lambda line: f",{line},,"),
    "footers": CLEAN + "Total,,2,,\n\nSource: staff register\n(2 rows)\nGenerated on 1 May 2024\n",
    "comments": "# staff\n" + HEADER + ZOE + "# left in 2018, see notes\n" + ADA,
    "joined files": HEADER + ZOE + "\ufeff" + HEADER + ADA,
    "joined in another order": HEADER
    + ZOE
    + "object,relation,subject,end,start\nLarch,worksAt,Ada Byrne,,2019-01-02",
    "header spellings": " SUBJECT ,Predicate,Object,Start Date (UTC),endDate\n" + ZOE + ADA,
    "data frame index": "," + HEADER + "0," + ZOE + "1," + ADA,
    "code fence": "```csv\n" + CLEAN + "```\n",
    "markdown": each_line(lambda line: f"|{line.replace(',', '|')}|").replace("\n", "\n|---|:-:|-|-|-|\n", 1),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, form):
    result = read(SAVED_AS[form])
    assert (result.rows, result.refused) == (MEANT, {})


def test_skipped_lines_and_unused_columns_are_named(read):
    notes = read("Staff list\nentity,relation,value,colour\na,r,v,red\nTotal,,1\n").notes
    assert "line 1 ('Staff list'), line 4 ('Total')" in notes
    assert "not used: 'colour'" in notes


def test_an_entity_named_like_a_footer_is_still_a_row(read):
    result = read("entity,relation,value\nTotal,ceo,Pouyanné\nTotal,cfo,\nAda\n")
    assert (result.column("entity"), result.codes) == (["Total", "Ada"], {3: "blank_value"})


def test_a_row_keeps_the_line_on_which_it_starts(read):
    result = read('Title\n\nentity,relation,value\na,r,"one\r\ntwo"\n\nb,r,v\n')
    assert (result.lines, result.column("value")) == ([4, 7], ["one\r\ntwo", "v"])


@given(st.lists(st.text('ab,;" \n\r\t\\', max_size=8).map("<{}>".format), min_size=3, max_size=9))
def test_whatever_a_csv_writer_writes_is_read_back(read, texts):
    rows = [texts[n : n + 3] for n in range(len(texts) - 2)]
    out = io.StringIO()
    csv.writer(out).writerows([["entity", "relation", "value"], *rows])
    assert [[row["entity"], row["relation"], row["value"]] for row in read(out.getvalue()).rows] == rows


def test_stray_quotes_in_tsv_are_text(read):
    values = ['"Weird Al" Yankovic', '"unclosed', "plain", 'a 12"', 'say "hi"', '"a" and "b"']
    result = read("entity\trelation\tvalue\n" + "".join(f"e\tr\t{value}\n" for value in values))
    assert result.column("value") == values


def test_a_spreadsheet_s_quoting_in_tsv_is_undone(read):
    result = read('entity\trelation\tvalue\tat\ne\tr\t"two\nlines"\t2001\ne\tr\t"a ""b"""\t2002\n')
    assert result.column("value") == ["two\nlines", 'a "b"']


@pytest.mark.parametrize("cell", ['"unclosed', r'"say \"hi\""'])
def test_a_broken_quote_in_csv_costs_one_row(read, cell):
    result = read(f'entity,relation,value\na,r,{cell}\nb,r,v\nc,r,"x, y"\nd,r,"Weird Al" Yankovic\n')
    assert result.codes == {2: "bad_quotes"}
    assert result.column("value") == ["v", "x, y", '"Weird Al" Yankovic']


def test_a_row_with_more_cells_than_columns_is_refused(read):
    assert read("entity,relation,value,\na,r,Larch, Inc.\n").codes == {2: "extra_cells"}


@pytest.mark.parametrize(
    ("column", "ends", "field"),
    [
        *((name, None, "until") for name in ("until", "valid_to", "Valid To")),
        *((name, None, "through") for name in ("end", "to", "end_date", "through")),
        ("end", "exclusive", "until"),
        ("valid_to", "inclusive", "through"),
    ],
)
def test_the_name_of_the_end_column_or_a_flag_says_how_it_is_read(read, column, ends, field):
    result = read(f"head,relation,tail,from,{column}\na,r,b,1960,1969\n", ends=ends)
    assert result.column(field) == ["1969"]
    assert f"'{column}' is {'inclusive' if field == 'through' else 'exclusive'}" in result.notes


@pytest.mark.parametrize(
    ("header", "edge"),
    [("entity,relation,value", False), ("head,relation,tail", True), ("source,relation,target", True)],
)
def test_the_name_of_the_value_column_says_whether_it_is_an_edge(read, header, edge):
    assert read(f"{header}\na,r,b\n").rows == [{"entity": "a", "relation": "r", "value": "b", "names": edge}]


@pytest.mark.parametrize(
    "columns",
    [
        "entity=Name,relation=Role,object=Firm,at=Joined,end=Left",
        "name=entity, role=relation, firm=object, joined=start, left=through",
        {"entity": "Name", "relation": "Role", "object": "Firm", "at": "Joined", "through": "Left"},
    ],
)
def test_columns_with_other_names_are_mapped(read, columns):
    assert read("Staff\nName,Role,Firm,Joined,Left\n" + ZOE + ADA, columns=columns).rows == MEANT


@pytest.mark.parametrize("top", ["", HEADER])
@pytest.mark.parametrize("separator", ",\t;")
def test_columns_named_in_order_need_no_header(read, top, separator):
    assert read((top + ZOE + ADA).replace(",", separator), columns=HEADER.strip()).rows == MEANT


@pytest.mark.parametrize(
    ("text", "columns", "said"),
    [
        (ZOE, None, "no column for entity or relation or value.*'Zoë Müller'.*--columns"),
        ("subject,object,start\na,b,1\n", None, "no column for relation"),
        ("subject,head,relation,object\n", None, "'subject', 'head' could each be the entity"),
        (CLEAN, "at=joined", "no column 'joined'"),
        ("\n \n", None, "empty"),
    ],
)
def test_columns_that_cannot_be_told_stop_the_import(read, text, columns, said):
    with pytest.raises(FileError, match=said):
        read(text, columns=columns)


@pytest.mark.parametrize("columns", ["entity,relation", "entity,relation,value,colour", "at=", "who=what"])
def test_a_mapping_that_names_no_fields_is_refused(read, columns):
    with pytest.raises(InvalidInput, match="--columns"):
        read(CLEAN, columns=columns)


def test_a_blank_value_is_refused_unless_it_is_said_to_retract(read):
    text = "subject,relation,object,at\na,r, ,2001\n"
    assert read(text).codes == {2: "blank_value"}
    (row,) = read(text, blank_retracts=True).rows
    assert (row["value"], row["names"]) == ("", False)


def test_confidence_and_booleans_are_read_as_people_write_them(read):
    cells = ["0,57;TRUE", "57 %;yes", "5.7E-1;0", "n/a;", "57;no", "#DIV/0!;no", "1;maybe"]
    result = read("entity;relation;value;confidence;planned\n" + "".join(f"e;r;v;{c}\n" for c in cells))
    assert result.column("confidence") == [0.57, 0.57, 0.57, None]
    assert result.column("planned") == [True, True, False, None]
    assert result.codes == {6: "bad_confidence", 7: "bad_confidence", 8: "bad_boolean"}


def test_a_value_stays_the_text_that_it_was(read):
    values = ["01234", "1,50", "NULL", "'=1+1", "TRUE", "1/2/2020"]
    assert read("entity;relation;value\n" + "".join(f"e;r;{v}\n" for v in values)).column("value") == values


def test_no_break_spaces_are_kept_and_pointed_out(read):
    result = read("entity,relation,value\nAda\xa0Byrne,r,v\n")
    assert result.column("entity") == ["Ada\xa0Byrne"]
    assert "no-break spaces" in result.notes


def test_quotes_that_chain_from_line_to_line_do_not_swallow_the_file(read):
    result = read("entity,relation,value\n" + 'a",b,"c\n' * 50 + 'd",r,v\n' + "e,r,v\n")
    assert result.codes == dict.fromkeys(range(2, 52), "bad_quotes")
    assert result.lines == [52, 53]
