"""Facts, turns and documents as plain values. Their spellings are part of the stored format."""

from dataclasses import replace
from hashlib import blake2b
from itertools import product

import pytest

from hitherto import Instant
from hitherto.model import document
from hitherto.model.fact import FIRST_PARTY, Evidence, Fact, Filed, authority_of, cite, cited
from hitherto.model.turn import Turn

ID = "ab" * 16
SAID, KNOWN = Instant.parse("2024-03-01"), Instant.parse("2025")
TURN = Turn(ID, "s1", "user", "Ines", "No meat.", SAID, 3600, KNOWN, True, "m1", None, {"app": "x"})
FIRST, AGAIN = Evidence("r1", "api", SAID, None, ID, (0, 7), "s1", "No meat"), Evidence("r2", "api", KNOWN)
FACT = Fact("user", "not:eats", "meat", "User does not eat meat", SAID, KNOWN, "ended", (FIRST, AGAIN))


def test_a_relations_prefixes_say_how_its_claim_was_made():
    assert Filed("home", True, True, True).relation == "hearsay:plan:not:home"
    for marks in product([False, True], repeat=3):
        assert Filed.under(Filed("home", *marks).relation) == ("home", *marks)


@pytest.mark.parametrize(
    ("role", "stated", "authority"),
    [("user", None, 1), ("agent", None, 0.3), ("agent", 1, 1), ("user", 0, 0)],
)
def test_only_an_agent_that_states_no_authority_is_doubted(role, stated, authority):
    assert authority_of(replace(TURN, role=role, authority=stated)) == authority
    assert (authority >= FIRST_PARTY) == (authority == 1)


def test_a_citation_reads_back_and_other_evidence_is_none():
    assert cite(ID, (3, 17)) == f"turn:{ID}@3-17"
    assert cited(f"turn:{ID}@3-17") == (ID, (3, 17))
    assert [cited(other) for other in (None, "p. 4", f"turn:{ID}@3-17 and p. 4")] == [None] * 3


def test_a_fact_is_known_by_its_first_evidence():
    shown = FACT.to_json()
    assert shown.pop("evidence") == [
        {"row": "r1", "source": "api", "said": "2024-03-01", "reference": None}
        | {"turn": ID, "span": [0, 7], "session": "s1", "quote": "No meat", "by": ""},
        {"row": "r2", "source": "api", "said": "2025", "by": ""}
        | dict.fromkeys(["reference", "turn", "span", "session", "quote"]),
    ]
    assert shown == {
        "id": "r1",
        "session": "s1",
        "entity": "user",
        "relation": "not:eats",
        "value": "meat",
        "slot": "eats",
        "negated": True,
        "text": FACT.text,
        "at": "2024-03-01",
        "until": "2025",
        "status": "ended",
        "names": False,
        "confidence": 0,
        "contested": False,
        "personal": "",
    }
    assert hash(FACT) == hash(replace(FACT, evidence=(AGAIN,))) != hash(replace(FACT, value="fish"))


def test_a_fact_is_superseded_with_or_without_a_successor():
    statuses = ["current", "superseded", "ended", "planned", "hearsay"]
    assert [status for status in statuses if replace(FACT, status=status).superseded] == statuses[1:3]


def test_a_turn_shows_every_field():
    assert TURN.to_json() == {
        "id": ID,
        "session": "s1",
        "role": "user",
        "speaker": "Ines",
        "text": "No meat.",
        "at": "2024-03-01",
        "offset": 3600,
        "known": "2025",
        "dated": True,
        "message_id": "m1",
        "by": "",
        "authority": None,
        "metadata": {"app": "x"},
    }


def test_a_documents_rows_are_filed_under_names_made_from_its_key():
    assert document.source_of("adr/7.md") == "document:adr/7.md"
    assert document.entity_of("adr/7.md") == f"hitherto:{blake2b(b'adr/7.md', digest_size=16).hexdigest()}"
    assert list(map(document.is_bookkeeping, [document.VERSION, "hitherto", "owner"])) == [True, False, False]
    assert [document.citation("a.md", heading) for heading in ("Retries", "")] == ["a.md > Retries", "a.md"]
