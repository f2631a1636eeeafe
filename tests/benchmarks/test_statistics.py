import pytest

from benchmarks.statistics import percentile, wilson_interval


@pytest.mark.parametrize(("percent", "expected"), [(0, 10), (50, 25), (99, 39.7), (100, 40)])
def test_a_percentile_interpolates_between_neighbours(percent, expected):
    assert percentile([40, 10, 30, 20], percent) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("hits", "trials", "expected"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (20, 20, (0.8389, 1))],
)
def test_the_wilson_interval_has_its_known_values(hits, trials, expected):
    assert wilson_interval(hits, trials) == pytest.approx(expected, abs=1e-4)


def test_no_figure_is_made_from_nothing():
    with pytest.raises(ValueError, match="at least one"):
        percentile([], 50)
    with pytest.raises(ValueError, match="not a share"):
        wilson_interval(0, 0)
