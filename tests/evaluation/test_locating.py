"""Records are found by session and slot, whatever the key calls things."""

import pytest

from hitherto.evaluation.components import anchoring, arbitration, extraction, resolution
from hitherto.memory.claims import SPEAKER, Claim, Extraction, Span


def change(subject, first=1, second=2, old="before", new="after"):
    original, replacement = {"value": old, "session": first}, {"value": new, "session": second}
    return {"supersessions": [{"subject": subject, "original": original, "replacement": replacement}]}


def pii(value, session=1):
    return {"pii": [{"kind": "health", "value": value, "session": session}]}


def phrase(words, session, date, **more):
    return {"relative_time": [{"phrase": words, "session": session, "resolves_to": date, **more}]}


def only(metric):
    [finding] = metric.findings
    return finding


# The four bugs of the first scorer for Mem-101. Each made a sound pipeline look broken.


def test_extraction_is_not_scored_on_the_paraphrases_of_changes(scored):
    key = change("response_style", old="likes an essay", new="wants it terse") | pii("asthma")
    metric = extraction(scored(key, "I like detailed answers. I have asthma.", "Keep your answers short."))
    assert (metric.correct, metric.entries) == (1, 1)


def test_a_phrase_is_looked_for_in_its_own_session(scored):
    turns = "I joined Larch Systems last month.", "I moved to Leeds last month."
    assert only(anchoring(scored(phrase("last month", 2, "2024-01"), *turns))).outcome == "correct"
    assert only(anchoring(scored(phrase("last month", 2, "2023-12"), *turns))).outcome == "wrong"


def test_a_change_is_located_whatever_the_wording_of_its_values(scored):
    key = change("employer", old="that timber firm", new="Larch")
    finding = only(arbitration(scored(key, "I work at Larch.", "I work at Birch now.")))
    assert finding.outcome == "correct"
    assert [record.split()[4] for record in finding.records] == ["Larch", "Birch"]


def test_a_compatible_claim_in_the_slot_need_not_be_retired(scored):
    finding = only(
        arbitration(scored(change("beverage"), "I don't drink beer. I drink cider.", "I drink beer."))
    )
    assert finding.outcome == "correct"
    assert "cider (2024-01-15 to now)" in finding.records[1]


BEFORE = "I live in Leeds. I work at Larch. My sister Ada lives in York."
AFTER = "I live in Hull now. I work at Birch now. Ada lives in Bath now."


@pytest.mark.parametrize(
    ("subject", "value"),
    [
        ("home", "Leeds"), ("City", "Leeds"), ("place of residence", "Leeds"), ("address", "Leeds"),
        ("company", "Larch"), ("workplace", "Larch"), ("current-job", "Larch"),
        ("sister_location", "York"), ("Ada's home", "York"),
    ],
)  # fmt: skip
def test_a_subject_finds_its_slot_by_other_names(scored, subject, value):
    finding = only(arbitration(scored(change(subject), BEFORE, AFTER)))
    assert (finding.outcome, len(finding.records)) == ("correct", 2)
    assert value in finding.records[0]


def test_a_subject_that_names_no_slot_gets_the_one_that_no_other_subject_takes(scored):
    key = {"supersessions": change("paymaster")["supersessions"] + change("city")["supersessions"]}
    guessed, _ = arbitration(scored(key, BEFORE, AFTER)).findings
    assert (guessed.outcome, len(guessed.records)) == ("correct", 2)
    assert "Larch" in guessed.records[0]
    assert "the sessions chose it" in guessed.why


def test_a_slot_that_was_not_extracted_is_not_replaced_by_another(scored):
    finding = only(arbitration(scored(change("car"), BEFORE, AFTER)))
    assert finding.outcome == "unlocated"
    assert "session 2 fills employer, home" in finding.why


def test_someone_elses_slot_is_not_replaced_by_the_users(scored):
    assert arbitration(scored(change("sister_city"), BEFORE, "I live in Hull now.")).located == 0


def test_a_slot_of_the_users_own_is_found_by_its_name(scored):
    def extract(turn):
        negated = turn.text.startswith("No")
        return Extraction((Claim(SPEAKER, "sea_kayaking", "solo", Span(0, 4), negated=negated),))

    assert arbitration(scored(change("kayak"), "Not solo", "Goes solo", extractor=extract)).rate == 1


def test_a_value_that_was_replaced_in_its_turn_is_judged_at_its_own_time(scored):
    turns = "I live in Leeds.", "I live in Hull now.", "I live in Bath now."
    assert arbitration(scored(change("home"), *turns)).rate == 1


def test_an_undated_plan_is_judged_once_it_is_confirmed(scored):
    turns = "I live in Leeds.", "I'm moving to Hull.", "I live in Hull now."
    assert arbitration(scored(change("home"), *turns)).rate == 1


def test_a_change_that_did_not_happen_is_wrong(scored):
    assert arbitration(scored(change("home", 2, 1), BEFORE, AFTER)).rate == 0
    assert arbitration(scored(change("home"), BEFORE, BEFORE)).rate == 0
    assert arbitration(scored(change("language"), "I speak Welsh.", "I speak Dutch.")).rate == 0


@pytest.mark.parametrize(
    ("value", "session", "outcome"),
    [
        ("Lactose Intolerance", 1, "correct"), ("gluten intolerance", 1, "wrong"),
        ("lactose intolerance", 2, "wrong"), ("lactose intolerance", 3, "unlocated"),
    ],
)  # fmt: skip
def test_a_value_counts_only_if_its_own_session_holds_all_of_it(scored, value, session, outcome):
    trial = scored(pii(value, session), "I'm lactose intolerant.", "I live in Leeds.")
    assert only(extraction(trial)).outcome == outcome


@pytest.mark.parametrize(
    ("date", "outcome"),
    [("2024-01-14", "correct"), ("2024-01", "correct"), (2024, "correct"), ("2024-01-15", "wrong")],
)
def test_a_date_is_compared_at_the_keys_precision(scored, date, outcome):
    assert (
        only(anchoring(scored(phrase("Yesterday", 1, date), "I moved to Hull yesterday."))).outcome == outcome
    )


def test_a_phrase_must_be_written_by_the_agent_that_the_key_names(scored):
    key = phrase("yesterday", 1, "2024-01-14", written_by="diary")
    assert only(anchoring(scored(key, "I moved to Hull yesterday."))).outcome == "unlocated"


def test_a_pronoun_that_two_people_of_the_key_share_counts_for_neither(scored):
    people = [{"surface_forms": [name, "she"], "sessions": [1]} for name in ("Ada", "Bea")]
    text = "My sister Ada lives in York. She has asthma. My manager Bea lives in Hull. She has a cat."
    assert resolution(scored({"entities": people}, text)).correct == 2


def test_two_people_whom_the_key_calls_one_are_wrong(scored):
    key = {"entities": [{"surface_forms": ["Ada", "Bea"], "sessions": [1]}]}
    finding = only(resolution(scored(key, "My sister Ada lives in York. My manager Bea lives in Hull.")))
    assert finding.why == "its mentions are split between Ada and Bea"
