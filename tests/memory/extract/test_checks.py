import pytest

from hitherto.memory.claims import Kind, Utterance
from hitherto.memory.extract import Checker
from hitherto.memory.vocabulary import load_vocabulary

TEXT = "Hello. My sister Ada and I moved to Leeds last May. I’m veggie. First boil water, then add rice."
LEEDS = {"slot": "home", "value": "Leeds"}


def check(*proposed, text=TEXT, role="user"):
    return Checker(load_vocabulary())(Utterance(text, role), proposed)


def test_a_claim_with_no_quote_cites_the_sentence_of_its_value():
    (claim,) = check(LEEDS | {"kind": "began", "when": "last May"}).claims
    assert TEXT[slice(*claim.span)] == "My sister Ada and I moved to Leeds last May"
    assert (claim.kind, claim.names, claim.when[0].bound) == (Kind.BEGAN, True, "start")


def test_a_quote_is_found_whatever_its_case_spacing_and_apostrophes():
    (claim,) = check({"slot": "Diet", "value": "vegetarian", "quote": "i'm  VEGGIE"}).claims
    assert (claim.slot, TEXT[slice(*claim.span)]) == ("diet", "I’m veggie")


def test_a_span_grows_to_hold_its_value_so_that_erasure_reaches_it():
    (claim,) = check(LEEDS | {"quote": "I moved"}).claims
    assert TEXT[slice(*claim.span)] == "I moved to Leeds"


def test_a_subject_is_read_as_a_role_and_a_name():
    (claim,) = check(LEEDS | {"subject": "my sister Ada"}).claims
    assert (claim.subject.role, claim.subject.name) == ("sister", "Ada")


def test_steps_take_the_order_of_the_turn():
    (claim,) = check({"slot": "procedure", "value": "rice", "steps": ["add rice", "boil water"]}).claims
    assert claim.steps == ("boil water", "add rice")


def test_a_value_is_found_in_a_script_with_no_spaces():
    assert check({"slot": "home", "value": "東京"}, text="私は東京に住んでいます").claims[0].value == "東京"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"quote": "I live in Leeds"}, "quote_not_in_turn"),
        ({"value": "York", "quote": "I moved to Leeds"}, "value_not_in_turn"),
        ({"value": "eed"}, "value_not_in_turn"),
        ({"subject": "Bob"}, "subject_not_in_turn"),
        ({"when": "2019"}, "time_not_in_turn"),
        ({"steps": ["stir"]}, "step_not_in_turn"),
        ({"detail": "by train"}, "detail_not_in_turn"),
        ({"value": ""}, "bad_claim"),
        ({"span": [5, 900]}, "bad_claim"),
        ({"kind": "wish"}, "bad_claim"),
        ({"slot": "not:home"}, "bad_claim"),
        ({"confidence": 7}, "bad_claim"),
        ({"negated": "no"}, "bad_claim"),
        ({"vaule": "Leeds"}, "bad_claim"),
    ],
)
def test_a_bad_claim_is_refused_alone(change, code):
    found = check(LEEDS | change, LEEDS)
    assert [(refusal.index, refusal.code) for refusal in found.refused] == [(0, code)]
    assert [claim.value for claim in found.claims] == ["Leeds"]


@pytest.mark.parametrize("role", ["assistant", "system", "tool"])
def test_the_words_of_others_make_no_claim_about_the_user(role):
    assert [refusal.code for refusal in check(LEEDS, role=role).refused] == ["not_first_hand"]
