"""Work that once grew with the square of its input. The steps are counted where they can be."""

import hitherto
from hitherto.memory.claims import Utterance
from hitherto.memory.extract import Checker
from hitherto.memory.forgetting import requests
from hitherto.memory.vocabulary import load_vocabulary
from hitherto.model.rules import syntax


def test_filing_requests_to_forget_tries_each_id_once(monkeypatch):
    tried, make = [], requests.short_id
    monkeypatch.setattr(requests, "short_id", lambda *parts: tried.append(parts) or make(*parts))
    with hitherto.open(":memory:", embedder=False) as db:
        db.remember([f"Forget my code{n}. Forget my key{n}." for n in range(10)])
    assert len(tried) == len(set(tried)) == 20


def test_a_long_quote_is_found_whatever_its_case_spacing_and_quotes():
    said = "İnes’s  list:\n" + "a " * 100_000 + "“Leeds”"
    text = "a " * 200_000 + f"({said})."
    claims = [
        {"slot": "home", "value": "Leeds", "quote": quote}
        for quote in ("ines's LIST: " + "a " * 100_000 + '"Leeds"', "a " * 100_000 + "York")
    ]
    found = Checker(load_vocabulary())(Utterance(text), claims)
    assert [text[slice(*claim.span)] == said for claim in found.claims] == [True]
    assert [refusal.code for refusal in found.refused] == ["quote_not_in_turn"]


def test_a_rule_is_not_read_past_an_unclosed_quote():
    tokens = syntax._tokens('p("' + '\\"' * 100)
    assert [token.kind for token in tokens] == ["name", "(", "stray", "end", "end"]
