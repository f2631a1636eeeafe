"""Text with no-break spaces, or with accents as separate characters, means what the typed text means."""

import unicodedata

import pytest

import hitherto
from hitherto.memory.claims import Utterance
from hitherto.memory.extract.local import LocalExtractor
from hitherto.model.rules.syntax import parse_rule
from hitherto.text.triples import triples


@pytest.fixture(
    params=[lambda text: unicodedata.normalize("NFD", text), lambda text: text.replace(" ", "\xa0")],
    ids=["separate accents", "no-break spaces"],
)
def pasted(request):
    return request.param


def test_a_turn_makes_the_same_claims_from_the_same_words(pasted):
    def read(text):
        found = LocalExtractor()(Utterance(text))
        spans = [each.span for each in (*found.claims, *found.forget)]
        spans += [part.span for claim in found.claims for part in (claim.subject, *claim.when) if part.span]
        said = [(claim.subject.name, claim.slot, claim.value) for claim in found.claims]
        return said, [text[start:end] for start, end in spans]

    typed = "I moved to São Tomé last May. My sister Zoë works at Nestlé. Please forget my address."
    said, words = read(typed)
    assert {"São Tomé", "Nestlé", "Zoë"} <= {value for _, _, value in said} and "last May" in words
    assert read(pasted(typed)) == (said, list(map(pasted, words)))


def test_a_value_is_erased_from_the_turn_however_it_was_spelled_there(pasted):
    with hitherto.open(":memory:", embedder=False) as db:
        db.remember(pasted("I moved to São Tomé."))
        db.erase(entity="São Tomé")
        [hit] = db.recall("moved").hits
        assert "Tom" not in hit.text and list(db.facts()) == []


@pytest.mark.parametrize("name", ["मुंबई", "சென்னை", "Ọ̀yọ́"])
def test_a_name_is_not_cut_at_a_vowel_sign(name):
    [claim] = LocalExtractor()(Utterance(f"I live in {name}.")).claims
    assert claim.value == name


def test_markdown_states_the_same_fact(pasted):
    [found] = triples(pasted("- née à:: [[São Tomé]]"))
    assert unicodedata.normalize("NFC", f"{found.predicate}|{found.object}") == "née à|São Tomé"


def test_a_rule_is_the_same(pasted):
    typed = 'near(X) :- town(X, "Tomé"), not sunk(X).'
    assert parse_rule(pasted(typed)) == parse_rule(typed)
