import pytest

from tests.lasting import surface


@pytest.mark.parametrize("door", surface.DOORS)
def test_nothing_public_is_removed_or_changed(door):
    now, then = set(surface.DOORS[door]()), surface.pinned(door)
    assert surface.broken(then, now) == [], "If that is meant, run: python -m tests.lasting.surface"
    assert then, "This door is not pinned yet. Run: python -m tests.lasting.surface"


@pytest.mark.parametrize(
    ("changed", "breaks"),
    [
        (lambda a, b=1, c=2, *, d=3: None, False),
        (lambda a=0, b=1: None, False),
        (lambda a: None, True),
        (lambda a, b=2: None, True),
        (lambda a, c=2, b=1: None, True),
        (lambda a, *, b=1: None, True),
        (lambda a, b=1, *, c: None, True),
    ],
)
def test_only_an_optional_addition_keeps_the_pin(changed, breaks):
    before = set(surface.of_callable("f", lambda a, b=1: None))
    assert bool(surface.broken(before, set(surface.of_callable("f", changed)))) == breaks
