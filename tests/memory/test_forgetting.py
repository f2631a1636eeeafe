import pytest

import hitherto
from hitherto.memory.extract import LocalExtractor
from tests.talk import Toy, stored, texts
from tests.told import file_bytes, spells, tell, values

ADDRESS = ("2024-01-01", "My address is 12 Zorvane Road, Leeds. I drink tea.")
FORGET = ("2024-06-01", "Please forget my address.")


def test_a_request_reaches_the_span_copies_vectors_past_reads_and_bytes(lasting_url, tmp_path):
    with hitherto.open(lasting_url, embedder=Toy()) as db:
        known = tell(db, ADDRESS).known
        tell(db, ("2024-02-01", "Parcel sent to 12 zorvane road."), role="agent", name="shop", authority=0.9)
        tell(
            db, ("2024-02-02", "Is Zorvane Road quiet?"), role="assistant", metadata={"to": "12 Zorvane Road"}
        )
        with hitherto.open(lasting_url, embedder=Toy()) as other:
            assert "Zorvane" in texts(other.recall("zorvane"))[0].title()
            assert b"zorvane" in file_bytes(lasting_url)
            [request] = tell(db, FORGET).facts.forget
            assert (request.status, request.erased.turns, request.erased.scrubbed) == ("done", 3, True)
            assert all(hit.why == ("dense",) for hit in other.recall("zorvane").hits)
            assert b"zorvane" not in file_bytes(lasting_url)
        assert stored(db)[0] == "█" * 36 + ". I drink tea."
        assert [fact.value for fact in db.facts(all=True, as_known=known)] == ["tea"]
        assert list(db.search("zorvane")) == []
        db.export(tmp_path / "all.jsonl")
        assert "zorvane" not in (tmp_path / "all.jsonl").read_text(encoding="utf-8").lower()


def test_a_masked_turn_has_the_vector_of_what_is_left(lasting_url):
    with hitherto.open(lasting_url, embedder=Toy()) as db:
        tell(db, ADDRESS)
        vector = Toy()([ADDRESS[1]])[0]
        old = (vector / (vector @ vector) ** 0.5).astype("<f2").tobytes().lower()
        assert old in file_bytes(lasting_url)
        tell(db, FORGET)
        assert old not in file_bytes(lasting_url)
        assert "dense" in db.recall("drink tea", by="session").hits[0].why


@pytest.mark.parametrize("given", [{"at": "2024-01-01"}, {"id": "m1"}, {}], ids=["dated", "id", "undated"])
def test_sending_the_transcript_again_does_not_restore_it(db, given):
    transcript = [{"content": ADDRESS[1], **given}, {"content": FORGET[1], "id": "m2"}]
    db.remember(transcript)
    receipt = db.remember(transcript)
    db.reprocess()
    assert (receipt.duplicate, receipt.refused) == (2, 0)
    assert "Zorvane" not in str(stored(db)) + str(list(db.log()))


def test_the_value_that_an_erased_one_superseded_does_not_come_back(db):
    known = tell(db, ("2022-01-01", "I work at Larch."), ("2023-01-01", "I work at Zorvane now.")).known
    tell(db, ("2024-01-01", "Forget that I work at Zorvane."))
    assert values(db, "employer") == values(db, "employer", as_known=known) == []
    assert spells(db, "employer") == [("Larch", "2022-01-01", "2023-01-01")]
    assert "Zorvane" not in str(stored(db))


def test_my_old_address_is_the_one_that_was_superseded(db):
    tell(db, ADDRESS, ("2024-03-01", "My address is 9 Heron Lane."), ("2024-06-01", "Forget my old address."))
    assert spells(db, "address") == [("9 Heron Lane", "2024-03-01", None)]


def test_other_facts_of_the_clause_and_of_other_people_stay(db):
    tell(
        db,
        ("2022-01-01", "I work at Zorvane as a welder."),
        ("2022-02-01", "My sister Ines works at Zorvane."),
    )
    tell(db, ("2024-01-01", "Forget my employer."))
    assert (values(db, "employer"), values(db, "occupation")) == ([], ["welder"])
    assert values(db, "employer", "Ines") == ["Zorvane"]
    assert stored(db)[0] == "I work at ███████ as a welder."


def test_what_a_fact_implied_goes_with_it(db):
    tell(db, ("2022-01-01", "I'm allergic to quinoa."), ("2024-01-01", "Forget my allergy."))
    assert "quinoa" not in str(stored(db)) + str(list(db.log())) + str(list(db.decisions()))


def test_a_request_also_reaches_an_earlier_turn_that_arrives_after_it_but_not_a_later_one(db):
    assert [request.status for request in tell(db, FORGET).facts.forget] == ["unmatched"]
    tell(db, ("2024-09-01", "My address is 9 Heron Lane."), ADDRESS)
    assert [value for value, _, _ in spells(db, "address")] == ["9 Heron Lane"]
    assert "Zorvane" not in str(stored(db))


def test_no_fact_comes_from_words_that_were_erased_while_a_worker_read_them(lasting_url):
    with hitherto.open(lasting_url, embedder=False) as db:
        tell(db, ADDRESS)
        db.remember("I own a shed at 12 Zorvane Road.", at="2024-02-01", wait=False)

        def slow(turn):
            tell(db, FORGET)
            return LocalExtractor()(turn)

        with hitherto.open(lasting_url, embedder=False, extractor=slow) as worker:
            assert worker.process().pending == 1
        assert db.process().pending == 0
        assert b"zorvane" not in file_bytes(lasting_url)


def test_an_ambiguous_request_is_pending_with_its_candidates_until_some_are_confirmed(db):
    receipt = tell(db, ("2022-01-01", "I work at Zorvane as a welder."), ("2024-01-01", "Forget my job."))
    [request] = db.forget_requests()
    assert receipt.facts.forget == [request]
    assert "pending" in receipt.notes[0]
    assert [fact.value for fact in request.candidates] == ["Zorvane", "welder"]
    assert db.confirm_forget(request.id, request.candidates[:1]).erased.facts == 1
    assert ([fact.value for fact in db.facts()], db.forget_requests()) == (["welder"], [])
    with pytest.raises(hitherto.Error, match="is pending"):
        db.confirm_forget(request)


@pytest.mark.parametrize(("answer", "left"), [(None, 0), ([], 1)])
def test_the_setting_makes_every_request_wait_for_an_answer(url, answer, left):
    with hitherto.open(url, embedder=False, forget="ask") as db:
        [request] = tell(db, ADDRESS, FORGET).facts.forget
        assert (request.status, len(values(db, "address"))) == ("pending", 1)
        db.confirm_forget(request, answer)
        assert len(values(db, "address")) == left


def test_a_request_stays_in_its_scope_and_only_the_person_can_make_it(db):
    tell(db.scope("a"), ADDRESS)
    tell(db.scope("b"), ADDRESS, FORGET)
    tell(db.scope("a"), FORGET, role="agent", name="shop", authority=1)
    tell(db.scope("a"), ("2024-07-01", "Forget my address."), name="Omar")
    assert [len(values(db.scope(name), "address")) for name in "ab"] == [1, 0]


def talk(db, *said):
    """One session, a year between turns. Gives the statuses of the last turn's requests."""
    for year, text in enumerate(said, 2010):
        receipt = db.remember(text, session="s", at=f"{year}-01-01")
    return [request.status for request in receipt.facts.forget]


OLD, NEW = "My phone number is 0161 496 0000.", "My phone number is 0161 496 2222."


@pytest.mark.parametrize("at", [None, "2024-01-01"])
@pytest.mark.parametrize("later", [["Forget my phone number.", NEW], [f"Forget my phone number. {NEW}"]])
def test_what_is_said_after_a_request_at_the_same_time_stays(db, at, later):
    db.remember([{"content": text} for text in (OLD, *later)], at=at)
    tell(db, ("2020-01-01", "I like tea."))
    db.reprocess()
    assert values(db, "phone") == ["0161 496 2222"]
    assert "496 0000" not in str(stored(db)) + str(list(db.log()))
    assert NEW in str(stored(db))


@pytest.mark.parametrize(
    "text",
    [
        "Please delete my address.",
        "Erase my address",
        "Hi Robo, can you delete the address I gave you?",
        "Forget my address please, I'd rather you didn't have it.",
        "Remove my home address from your memory, thanks.",
        "Wipe my address please!",
        "Don't keep my address on file.",
        "I don't want you to store my address.",
        "Would you mind deleting my address?",
        "Forget my address because it's private.",
        "I've moved, so forget my address.",
        "For privacy reasons, could you forget my address?",
        "By the way, forget about my address. I don't want it stored.",
        "Forget my address, I don't want you to keep it.",
        "Thanks! Delete my address. What's the weather like?",
        "Forget that I live at 12 Zorvane Road, Leeds.",
    ],
)
def test_a_plain_request_is_carried_out_however_it_is_worded(db, text):
    assert talk(db, ADDRESS[1], text) == ["done"]
    assert (values(db, "address"), values(db, "home")) == ([], [])
    assert stored(db)[0] == "█" * 36 + ". I drink tea."
    assert "Zorvane" not in str(stored(db))


@pytest.mark.parametrize(
    "said",
    [
        (OLD, "I often lose things, forget my phone number, and miss trains."),
        (OLD, "If I ever move, forget my phone number."),
        (OLD, "Forget my phone number when I tell you to."),
        (OLD, "My ex said: forget my phone number."),
        (OLD, "Forget my phone number. Actually no, keep it."),
        (OLD, "Forget my work phone number."),
        (OLD, "Forget everything about me."),
        ("I'm vegan.", "Forget my diet, let's order pizza!"),
        ("I'm vegan.", "Forget my diet. Let's order pizza!"),
        ("I'm vegan.", "Oh forget about my diet today."),
        ("I live in Paris.", "Forget Paris. Show me flights to Rome."),
        ("I have a dog called Rex.", "Forget my cat."),
        (ADDRESS[1], "Forget my work address."),
        ("My sister Ilse is a vet.", "My sister Maja is a judge.", "Forget my sister."),
        ("I'm allergic to kiwi.", "I'm allergic to quinoa.", "Forget my allergy."),
        ("My new address is 9 Heron Lane. Forget my old address.",),
    ],
)
def test_a_doubtful_request_is_pending_and_erases_nothing(db, said):
    assert talk(db, *said) == ["pending"]
    assert stored(db) == list(said)


@pytest.mark.parametrize(
    ("said", "left"),
    [
        (("I have a dog called Rex.", "I have a cat called Pip.", "Forget my cat."), ["dog named Rex"]),
        (("I'm allergic to kiwi.", "I'm allergic to quinoa.", "Forget my allergies."), []),
        (("My address is 9 Heron Lane.", "Forget my email address."), ["9 Heron Lane"]),
        (("My email is jo@example.org.", OLD, "Delete my email address."), ["0161 496 0000"]),
        (("My friend Greta is a vet.", "Forget Greta."), []),
    ],
)
def test_a_request_takes_only_what_it_names(db, said, left):
    talk(db, *said)
    assert [fact.value for fact in db.facts(all=True)] == left


def test_asking_twice_for_the_old_address_leaves_the_current_one(db):
    again = "Forget my old address."
    assert talk(db, ADDRESS[1], "My address is 9 Heron Lane.", again, again) == ["pending"]
    assert values(db, "address") == ["9 Heron Lane"]


@pytest.mark.parametrize(
    ("fact", "other", "target"),
    [
        ("My birthday is 4 May.", "My son's birthday is 4 May. The deadline is 4 May.", "my birthday"),
        ("My birthday is 4 May.", "I have an exam on 4 May.", "my birthday"),
        ("My address is 9 High Street, Tartu.", "My sister's address is 40 High Street, Graz.", "my address"),
        ("My address is 9 High Street.", "Is 40 High Street far? The high street is shut.", "my address"),
        ("I work at Target.", "The build target is arm64.", "where I work"),
        ("I live in Tartu.", "I ran the Tartu marathon.", "where I live"),
        ("I'm allergic to milk.", "Add milk to the list. My son loves milk.", "my allergy"),
    ],
)
def test_the_same_words_about_something_else_stay(db, fact, other, target):
    db.add([{"entity": "shop", "relation": "site", "value": "40 High Street", "at": "2005"}])
    assert talk(db, fact, other, f"Forget {target}.") == ["done"]
    assert stored(db)[:2] == ["█" * (len(fact) - 1) + ".", other]
    assert values(db, "site", "shop") == ["40 High Street"]


@pytest.mark.parametrize(
    ("fact", "echo", "target", "word", "count"),
    [
        ("My address is 9 Zorvane Lane, Quixby.", "Noted, Zorvane Lane in Quixby.", "address", "Quixby", 2),
        ("My birthday is 4 May.", "4 May, noted!", "birthday", "May", 1),
        ("I have a cat called Pip.", "Say hello to Pip.", "cat", "Pip", 1),
        ("My sister Ilse is a vet.", "Ilse must be busy.", "sister", "Ilse", 2),
    ],
)
def test_echoes_go_too_and_every_fact_that_goes_is_counted(db, fact, echo, target, word, count):
    db.remember([{"content": fact}, {"role": "assistant", "content": echo}], at="2020-01-01")
    [request] = tell(db, ("2021-01-01", f"Forget my {target}.")).facts.forget
    assert (request.erased.facts, request.erased.turns, db.facts(all=True)) == (count, 2, [])
    assert word not in str(stored(db)) + str(list(db.decisions()))


def test_one_speaker_cannot_erase_what_another_said(db):
    tell(db, ("2020-01-01", "I am allergic to peanuts."), name="Bo")
    [request] = tell(db, ("2021-01-01", "Forget Bo's allergy."), name="Ann").facts.forget
    assert (request.status, values(db, "allergy", "Bo")) == ("pending", ["peanuts"])


@pytest.mark.parametrize("joined", [False, True])
def test_what_is_said_after_the_request_stays_though_all_carries_one_time(db, joined):
    said = [ADDRESS[1], FORGET[1], "My address is 9 Heron Lane."]
    db.remember(" ".join(said) if joined else said, at="2024-01-01")
    assert values(db, "address") == ["9 Heron Lane"]
    assert "Zorvane" not in str(stored(db))


def test_no_vector_is_kept_of_words_that_were_erased_while_they_were_embedded(lasting_url):
    with hitherto.open(lasting_url, embedder=False) as db:
        tell(db, ADDRESS)
        toy = Toy()

        def slow(batch):
            if ADDRESS[1] in batch:
                tell(db, FORGET)
            return toy(batch)

        with hitherto.open(lasting_url, embedder=slow) as worker:
            worker.process()
        assert "█" * 36 + ". I drink tea." in toy.seen


def test_a_compound_noun_names_one_kind(db):
    tell(
        db,
        ADDRESS,
        ("2024-02-01", "My email is ada@example.org."),
        ("2024-03-01", "Forget my email address."),
    )
    assert (len(values(db, "address")), values(db, "email")) == (1, [])


def test_requests_of_one_turn_keep_their_ids_when_one_of_them_masks_it(db):
    tell(db, ("2024-01-01", "I work at Zorvane. My number is 07700 900123. I live in Leeds."))
    asking = "If I move, forget where I live. Forget that I work at Zorvane. Forget my phone number."
    asked = {each.target: each for each in tell(db, ("2024-02-01", asking)).facts.forget}
    assert sorted(each.status for each in asked.values()) == ["done", "done", "pending"]
    db.reprocess()
    assert [each.id for each in db.forget_requests()] == [asked["where I live"].id]
    assert db.confirm_forget(asked["where I live"]).status == "done"


@pytest.mark.parametrize(
    ("told", "asked", "before", "copy"),
    [
        (ADDRESS[1], "my address", "maps?q=", "12%20Zorvane%20Road"),
        (ADDRESS[1], "my address", "maps?q=near%20", "12+zorvane+road"),
        (ADDRESS[1], "my address", '"Ship to:\\n', "12 Zorvane Road"),
        ("My email is ines@zorvane.example.", "my email", "send?to=", "ines%40zorvane.example"),
        ("I work at Zoëvane.", "my employer", '{"firm": "', "Zo\\u00ebvane"),
        ("I work at Ézorvane.", "my employer", "firms?name=", "%C3%89zorvane"),
    ],
)
def test_a_request_reaches_copies_in_the_escapes_of_json_and_urls(db, told, asked, before, copy):
    tell(db, ("2024-01-01", told))
    tell(db, ("2024-02-01", before + copy), role="tool", metadata={"call": before + copy})
    tell(db, ("2024-06-01", f"Please forget {asked}."))
    [reply] = [turn for turn in db.turns() if turn.role == "tool"]
    assert reply.text == reply.metadata["call"] == before + "█" * len(copy)


@pytest.mark.parametrize("other", ["maps?q=7%20Zorvane%20Road", "maps?q=7b+Zorvane+Road"])
def test_another_number_of_the_street_is_left_in_a_url_too(db, other):
    tell(db, ADDRESS)
    tell(db, ("2024-02-01", other), role="tool")
    assert tell(db, FORGET).facts.forget[0].status == "done"
    assert stored(db)[1] == other
