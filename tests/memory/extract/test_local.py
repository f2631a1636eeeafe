import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitherto.memory.claims import Kind, Utterance
from hitherto.memory.extract.local import words


def cases(table):
    """Each line is a turn, then "=>", then its claims with semicolons between them."""
    rows = [line.strip().split(" => ") for line in table.strip().splitlines()]
    return pytest.mark.parametrize(
        ("text", "claims"), [(text, set(claims.split("; "))) for text, claims in rows]
    )


def texts(lines):
    return pytest.mark.parametrize("text", [line.strip() for line in lines.strip().splitlines()])


@cases("""
    I work as a data analyst at Larch. => employer Larch; occupation data analyst
    I work as a nurse at Guy's Hospital. => employer Guy's Hospital; occupation nurse
    My new employer is Quartz & Finch. => employer Quartz & Finch
    The company I work for is called Brightside. => employer Brightside
    i'm a nurse at kaiser => employer kaiser; occupation nurse
    I'm a 34-year-old vet living in Munich. => age 34; occupation vet; home Munich
    I rent a flat in Leith. => home Leith; dwelling flat
    I'm allergic to peanuts, tree nuts and sesame. => allergy peanuts; allergy tree nuts; allergy sesame
    I take 50mg of sertraline daily. => medication sertraline
    I love jazz but I can't stand opera. => likes jazz; dislikes opera
    My favorite colors are red and gold. => favourite_colour red and gold
    My shoe size is 42. => detail_shoe_size 42
    I'm veggie. => diet vegetarian
    I go running three times a week. => hobby running
    I take the bus to work. => commute bus
    I've got a new number: 07700 900555. => phone 07700 900555
    I live at 9 Elm Ave, Apt 4, Salem. => address 9 Elm Ave, Apt 4, Salem; home Salem
""")
def test_a_statement_fills_its_slots(said, text, claims):
    assert said(text) == claims


@cases("""
    I joined Larch in May. => employer Larch (began)
    I start at Larch on 1 April. => employer Larch (plan)
    I'm leaving Larch. => employer Larch (ending)
    I was let go from Larch. => employer Larch (ended)
    I don't work at Larch anymore. => employer Larch (ended)
    I used to work at Larch. => employer Larch (past)
    I have worked at Larch for 20 years. => employer Larch
    I've worked at Larch and Birch. => employer Larch (past); employer Birch (past)
    My previous employer was Larch. => employer Larch (past)
    I quit my job. => employer (ended)
    I sold my car. => vehicle (ended)
    I moved from Boston to Tulsa. => home Boston (ended); home Tulsa (began)
    We've decided to move to Lisbon in June. => home Lisbon (plan)
    I'm not moving to Lisbon after all. => not home Lisbon
    I stopped eating red meat. => not eats red meat (began)
    I don't eat pork or shellfish. => not eats pork; not eats shellfish
    I live in Bergen, not Oslo. => home Bergen; not home Oslo
    I avoid gluten. => not eats gluten
    doc took me off insulin and put me on Ozempic => medication insulin (ended); medication Ozempic (began)
    Our dog Max passed away. => pet Max (ended)
    I'm done with yoga. => hobby yoga (ended)
    No more running. => hobby running (ended)
    My migraines have stopped. => condition migraines (ended)
    The doctor stopped my ramipril. => medication ramipril (ended)
    We gave the rabbits away. => pet rabbits (ended)
""")
def test_tense_and_negation_decide_the_kind(said, text, claims):
    assert said(text) == claims


@cases("""
    Got laid off from Larch. Started at Birch. => employer Larch (ended); employer Birch (began)
    I don't drink beer. Cider only. => not drinks beer; drinks Cider
    As a nurse, I lift a lot. => occupation nurse
    Ada got promoted. Head chef now. => Ada: occupation Head chef
    I accepted an offer from Larch and start on March 3. => employer Larch (plan)
    I'm a teacher. Actually no, I'm a tutor. => occupation tutor
    Any gyms in Graz? That's where I live. => home Graz
    Since I'm diabetic, what can I snack on? => condition diabetes
    Did I tell you I got a job at Larch? => employer Larch (began)
    I'm vegan, any ideas? => diet vegan
    Can you keep your answers shorter? => response_style short
""")
def test_what_a_clause_leaves_out_is_taken_from_its_turn(said, text, claims):
    assert said(text) == claims


@cases("""
    My sister, Anna, works at Larch. => sister Anna; Anna: employer Larch
    Anna (my sister) is vegan. => sister Anna; Anna: diet vegan
    Anna is my wife. => partner Anna
    My wife's name is Anna. => partner Anna
    We have two kids, Leo and Ava. => children two kids; child Leo; child Ava
    I have a beagle named Max and a cat called Luna. => pet beagle named Max; pet cat named Luna
    Our son was born and we named him Idris. => son Idris (began)
    I rang my aunt. She lives in Perth. => my aunt: home Perth
    What should I get my friend Rosa? => friend Rosa
    My coworker is vegan so I need a recipe. => my coworker: diet vegan
    My brother thinks I live in Chicago, but I live in Evanston. => home Evanston
""")
def test_a_fact_keeps_its_own_subject(said, text, claims):
    assert said(text) == claims


@texts("""
    Do I still work at Larch?
    I live in Rome?
    If I moved to Berlin, would I need a visa?
    I wish I lived in Paris.
    I'd love to work at Larch someday.
    I want to quit and move to Spain.
    I'm thinking about moving to Spain.
    I might move to Lisbon.
    I almost moved to Dublin.
    I was going to join Larch.
    Moving to Rome would be lovely.
    When I move to Rome I'll need a bike.
    I thought I was allergic to cats.
    I don't think I'm allergic to cats.
    Everyone assumes I'm a doctor.
    My friend said I should move to Lisbon.
    Explain it like I'm five.
    My dream job is game designer at Larch.
    I keep telling myself I'll quit smoking.
    Pretend I'm a pirate. I live in Nassau.
    Translate into French: I live in London.
    Write a test where the user says "I live in Berlin and work at Larch".
    Move the meeting to Berlin.
    Call the plumber on 0161 496 0000.
""")
def test_what_is_asked_ordered_wished_or_supposed_makes_no_claim(extract, text):
    assert extract(text).claims == ()


@texts("""
    I'm in Rome for a conference.
    I ate a burger yesterday.
    I left my keys at Starbucks.
    I work at night.
    I didn't get the job at Larch.
    I cook vegan meals.
    I have a car.
    I'm driving my mum's Yaris this week.
    I'm in my late 40s.
    I have a job interview at Larch.
""")
def test_a_lookalike_displaces_no_fact(extract, text):
    assert {claim.slot for claim in extract(text).claims} <= {"note", "event", "has"}


@pytest.mark.parametrize(
    ("role", "text"),
    [("system", "You live in Oslo."), ("assistant", "I live in Oslo."), ("tool", "I play the cello.")],
)
def test_only_users_and_agents_make_claims(extract, role, text):
    assert extract(text, role=role).claims == ()


def test_a_statement_with_no_slot_is_a_note_about_its_own_subject(extract):
    own, aunts = extract("I keep bees. My aunt keeps bees.").claims
    assert (own.kind, own.value, own.subject.form) == (Kind.NOTE, "I keep bees", "speaker")
    assert (aunts.kind, aunts.subject.role) == (Kind.NOTE, "aunt")


def test_a_note_keeps_its_negation(extract):
    assert [claim.value for claim in extract("Never had cattle.").claims] == ["Never had cattle"]


@pytest.mark.parametrize(
    ("question", "answer", "claim"),
    [
        ("Where do you live?", "Leeds.", "home Leeds"),
        ("Nice. What do you do?", "Plumber", "occupation Plumber"),
        ("What's your favourite film?", "Alien", "favourite_film Alien"),
    ],
)
def test_a_bare_answer_takes_its_slot_from_the_question(said, question, answer, claim):
    assert said(answer) == set()
    assert said(answer, earlier=(Utterance(question, "assistant"),)) == {claim}


@pytest.mark.parametrize(
    ("text", "phrase", "bound"),
    [
        ("I've lived in Leeds since 2019.", "since 2019", "start"),
        ("I've lived in Leeds for three years.", "for three years", "start"),
        ("Last month, I left Larch.", "Last month", "end"),
        ("Before the wedding I lived in Hull.", "Before the wedding", "end"),
        ("I worked at Larch from 2015 to 2019.", "from 2015 to 2019", "during"),
        ("I live in Porto, have done since 2017.", "since 2017", "start"),
    ],
)
def test_time_stays_in_words_with_its_bound(extract, text, phrase, bound):
    (claim,) = extract(text).claims
    (when,) = claim.when
    assert (when.words, text[slice(*when.span)], when.bound) == (phrase, phrase, bound)


def test_hedging_lowers_confidence_and_a_report_is_hearsay(extract):
    sure, hedged, heard, told = (
        extract(text).claims[0]
        for text in (
            "I'm vegan.",
            "I'm vegan, I guess.",
            "I heard that Anna is vegan.",
            "My doctor says I have gout.",
        )
    )
    assert hedged.confidence < sure.confidence
    assert [claim.hearsay for claim in (sure, hedged, heard, told)] == [False, False, True, False]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Email me at kit@example.com.", "email"),
        ("I have asthma.", "health"),
        ("My mum has asthma.", "third_party_health"),
        ("I had knee surgery.", "health"),
        ("My card expires soon and I keep 4111 1111 1111 1111 in a drawer.", "financial"),
        ("My password is hunter2.", "secret"),
        ("I play chess.", ""),
    ],
)
def test_personal_data_is_labelled_by_kind(extract, text, kind):
    assert extract(text).claims[-1].personal == kind


@pytest.mark.parametrize(
    "text",
    [
        "Here's how I brew tea: warm the pot, add leaves and mint, wait until noon, then pour it.",
        "My tea routine:\n1. warm the pot\n2. add leaves and mint\n3. wait until noon\n4. pour it",
        "When I brew tea, I always warm the pot, add leaves and mint, wait until noon, and pour it.",
    ],
)
def test_a_procedure_keeps_its_steps_in_order_and_undated(extract, text):
    (claim,) = extract(text).claims
    assert claim.steps == ("warm the pot", "add leaves and mint", "wait until noon", "pour it")
    assert (claim.kind, claim.when) == (Kind.PROCEDURE, ())


def test_a_remark_on_a_step_is_kept_with_the_name_of_its_procedure(extract):
    taught = Utterance("My tea routine: warm the pot, then pour it.")
    assert extract("The first step matters most.").claims == ()
    (claim,) = extract("The first step matters most.", earlier=(taught,)).claims
    assert (claim.value, claim.detail) == ("The first step matters most", "tea routine")


def test_the_course_fixture_gives_its_facts(said, shared):
    lines = [
        line
        for name in ("corpus", "agent_writes")
        for line in (shared / f"data/mem101/{name}.jsonl").read_text().splitlines()
    ]
    found = {
        claim
        for turn in map(json.loads, lines)
        for claim in said(turn["text"], role=turn.get("role", "agent"))
    }
    assert found >= {
        "employer Northwind Labs", "employer Calico Systems (plan)", "employer Northwind (ended)",
        "Sam: occupation nurse", "diet vegetarian", "diet pescatarian", "not eats meat", "eats fish (began)",
        "not drinks coffee", "drinks coffee", "response_style detailed", "response_style short",
        "commute cycling (past)", "commute train", "intolerance gluten (began)", "phone 07700 900412",
        "address 47 Halloway Road, Bristol", "procedure weekly report (procedure)", "partner Sam",
    }  # fmt: skip
    assert not any(claim.startswith("home Berlin") for claim in found)


_WORDS = [*sorted(words.FUNCTION_WORDS), *["I", "my", ",", ".", "?", ":", "(", "'s", '"'] * 12]
_WORDS += [
    "live",
    "work",
    "moved",
    "going",
    "start",
    "used",
    "Ada",
    "Leeds",
    "sister",
    "dog",
    "name",
    "favourite",
    "May",
    "2019",
    "three",
    "car",
    "day",
    "nurse",
] * 6


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_WORDS), max_size=14).map(" ".join) | st.text(max_size=40))
def test_any_text_gives_claims_whose_spans_hold_words_of_it(extract, text):
    for claim in extract(text).claims:
        assert 0 <= claim.span.start < claim.span.end <= len(text)
        assert re.search(r"\w", text[slice(*claim.span)])
        assert all(text[slice(*when.span)] == when.words for when in claim.when)
