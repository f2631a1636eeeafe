from math import inf

from hypothesis import given
from hypothesis import strategies as st

from hitherto.questions.spans import Span, overlapping

windows = st.lists(
    st.tuples(st.integers(0, 20) | st.just(-inf), st.integers(1, 21) | st.just(inf)).filter(
        lambda w: w[0] < w[1]
    ),
    max_size=8,
).map(sorted)


@given(windows, windows)
def test_the_sweep_finds_what_a_loop_over_all_pairs_finds(asked, anchors):
    spans = [Span(start, end, str(index), None) for index, (start, end) in enumerate(asked)]
    expected = [
        span for span in spans if any(span.start < end and start < span.end for start, end in anchors)
    ]
    assert overlapping(spans, anchors) == expected


def test_the_sweep_needs_only_one_pass_over_each_side():
    spans = (Span(start, start + 1, str(start), None) for start in range(20_000))
    anchors = ((start, start + 1) for start in range(0, 20_000, 2))
    assert [span.start for span in overlapping(spans, anchors)] == list(range(0, 20_000, 2))
