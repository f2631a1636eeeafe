import io

import pandas
import polars
import pyarrow
import pytest

import hitherto


def officers():
    """Gaps make pandas keep the ids as floats."""
    return pandas.DataFrame(
        {
            "company": ["007", "007", "008"],
            "officer": [1, 2, None],
            "appointed": pandas.to_datetime(["2015-03-04", "2016-01-01", None]),
            "resigned": pandas.to_datetime([None, "2019-12-31", None]),
            "share": pandas.array([0.8, 0.2, None], dtype="float32"),
            "tags": [["a"], [], None],
        }
    )


def parquet(frame):
    return io.BytesIO(frame.to_parquet())


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame, lambda frame: frame.set_index("company"), lambda frame: frame.convert_dtypes(),
        polars.from_pandas, lambda frame: polars.from_pandas(frame).lazy(), pyarrow.table, parquet,
    ],
)  # fmt: skip
def test_every_kind_of_frame_gives_the_same_rows(db, form):
    facts = ["{company} director @{officer}", "{officer} share {share} at=2020"]
    receipt = db.import_file(form(officers()), facts=facts, at="appointed", through="resigned")
    assert receipt.refused == 0
    assert [(row.entity, row.value, str(row.at), str(row.until), row.origin.line) for row in db.log()] == [
        ("007", "1", "2015-03-04", "None", 1), ("1", "0.8", "2020", "None", 1),
        ("007", "2", "2016-01-01", "2020-01-01", 2), ("2", "0.2", "2020", "None", 2),
    ]  # fmt: skip


def test_a_list_in_a_used_column_refuses_its_row(db):
    assert db.import_file(officers(), facts="{company} tag {tags}").refused_by_code == {"bad_cell": 2}


def test_a_frame_is_a_snapshot_too(db):
    frame = polars.DataFrame({"entity": ["a", "b"], "relation": ["status"] * 2, "value": ["open"] * 2})
    db.sync(frame, source="register", effective="2025-01-31")
    assert db.sync(frame.head(1), source="register", effective="2025-02-28").ended == 1


def test_a_parquet_file_that_is_cut_short_is_refused(db):
    with pytest.raises(hitherto.Error, match="Can't read stream as Parquet"):
        db.import_file(io.BytesIO(parquet(officers()).getvalue()[:-20]), facts="{company} tag {tags}")
