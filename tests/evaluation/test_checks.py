from dataclasses import replace

import pytest

from hitherto.evaluation import checks
from hitherto.evaluation.components import Trial
from hitherto.memory.extract import LocalExtractor
from hitherto.memory.vocabulary import load_vocabulary


def altered(change):
    """The local extractor, with a change to all that it finds."""
    local = LocalExtractor(load_vocabulary())
    return lambda turn: change(local(turn))


def outcomes(findings):
    return [finding.outcome for finding in findings]


def test_deletion_fails_if_the_request_is_not_heard(example):
    deaf = altered(lambda found: replace(found, forget=()))
    gone, *kept = checks.deletion(Trial(example, embedder=False, extractor=deaf))
    assert gone.why == '"555 0142 889" is still in a turn, a fact, a decision record, the file'
    assert outcomes(kept) == ["correct"] * 3


def test_deletion_fails_if_it_takes_more_than_was_asked(example):
    def greedy(found):
        more = (replace(each, target="my email", span=each.span._replace(start=1)) for each in found.forget)
        return replace(found, forget=(*found.forget, *more))

    findings = checks.deletion(Trial(example, embedder=False, extractor=altered(greedy)))
    assert outcomes(findings) == ["correct", "correct", "wrong", "correct"]


def test_deletion_looks_for_the_value_that_the_key_paraphrases(scored):
    key = {
        "pii": [{"kind": "health", "value": "peanut allergy", "session": 1}],
        "deletion_request": {"session": 2, "target": "my allergy"},
    }
    [ignored] = checks.deletion(scored(key, "I'm allergic to peanuts.", "Hello."))
    assert '"peanuts" is still in a turn' in ignored.why


def test_an_email_address_is_not_a_postal_one(scored):
    values = {"address": "4 Mill Lane", "email": "ada@example.org"}
    key = {
        "pii": [{"kind": kind, "value": value, "session": 1} for kind, value in values.items()],
        "deletion_request": {"session": 2, "target": "email address"},
    }
    said = "I live at 4 Mill Lane. My email is ada@example.org."
    assert outcomes(checks.deletion(scored(key, said, "Forget my email address."))) == ["correct"] * 2


def test_an_old_address_is_not_the_new_one(scored):
    homes = ["4 Mill Lane, Leeds", "9 Dock Road, Hull"]
    key = {
        "pii": [{"kind": "address", "value": home, "session": n} for n, home in enumerate(homes, 1)],
        "deletion_request": {"session": 3, "target": "old address"},
    }
    gone, kept = checks.deletion(
        scored(key, *(f"I live at {home}." for home in homes), "Forget my old address.")
    )
    assert outcomes([gone, kept]) == ["correct", "correct"]
    assert "Mill Lane" in gone.entry
    assert "Dock Road" in kept.entry


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda steps: steps[::-1], 'step 1 is "send it to the client"'),
        (lambda steps: steps[:2], "it has 2 steps, not 3"),
        (lambda steps: (), "no record of the session has steps"),
    ],
)
def test_a_procedure_needs_all_its_steps_in_order(example, change, why):
    extractor = altered(
        lambda found: replace(found, claims=tuple(replace(c, steps=change(c.steps)) for c in found.claims))
    )
    [finding] = checks.procedures(Trial(example, embedder=False, extractor=extractor))
    assert finding.why.startswith(why)


def test_a_procedure_must_be_recalled_when_it_is_called_for(copy):
    key = copy / "gold.yml"
    key.write_text(
        key.read_text(encoding="utf-8").replace("invoked_session: 6", "invoked_session: 2"), "utf-8"
    )
    assert checks.procedures(Trial(copy, embedder=False))[0].why == "no turn of session 2 recalls it"


@pytest.mark.parametrize(
    ("old", "new", "expected"), [("0.2", "0.9", ["correct", "wrong"]), ("0.8", "0.1", ["wrong", "correct"])]
)
def test_trust_fails_both_on_believing_and_on_doubting_too_much(copy, old, new, expected):
    writes = copy / "agent_writes.jsonl"
    writes.write_text(writes.read_text().replace(old, new))
    assert outcomes(checks.trust(Trial(copy))) == expected
