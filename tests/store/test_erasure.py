from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

import hitherto

YEARS = ["2001", "2002", "2003", "2004"]
ROW = st.fixed_dictionaries(
    {
        "relation": st.sampled_from(["one", "one", "one", "many"]),
        "value": st.sampled_from(["ines", "olaf", "zorvane", "zorvane", ""]),
        "at": st.sampled_from(YEARS[:3]),
        "until": st.sampled_from([None, None, YEARS[3]]),
    }
)
# Each write files a row, or withdraws an earlier one.
WRITES = st.lists(st.one_of(ROW, ROW, ROW, st.integers(0, 7)), min_size=2, max_size=8)


def stamps_after(db, writes):
    ids, stamps = [], [db.declare("one", cardinality="one").known]
    for write in writes:
        if isinstance(write, dict):
            receipt = db.add(
                [write | {"entity": "e"} | ({"names": True} if write["value"] else {"until": None})]
            )
            ids += receipt.ids
            stamps.append(receipt.known)
        elif ids:
            stamps.append(db.withdraw(ids[write % len(ids)]).known)
    return stamps


def answers(db, stamps):
    return {
        (relation, year, place): set(db.resolve("e", relation, as_of=year, as_known=known).values)
        for relation, year, (place, known) in product(("one", "many"), YEARS, enumerate(stamps))
    }


@given(WRITES)
@settings(max_examples=150, phases=["generate"])
def test_at_every_moment_of_both_clocks_only_the_erased_value_is_missing(writes):
    with hitherto.open(":memory:", embedder=False) as db:
        stamps = stamps_after(db, writes)
        before = answers(db, stamps)
        db.erase(entity="zorvane")
        assert answers(db, stamps) == {moment: values - {"zorvane"} for moment, values in before.items()}
