import pytest

import hitherto
from hitherto.memory.claims import Kind, Utterance
from hitherto.memory.extract import LocalExtractor
from hitherto.memory.vocabulary import load_vocabulary

BEES = """
[classes]
insect = ["bee, wasp"]
occupation = ["apiarist"]

[roles.godson]
words = ["godson"]

[slots.keeps]
reads = "keep {value}"
said = ["habit: keep {value:insect}", "ended: give away {value:insect}"]
"""


def extended(tmp_path, text):
    path = tmp_path / "more.toml"
    path.write_text(text)
    return load_vocabulary(path)


def test_a_users_file_adds_slots_words_and_roles(tmp_path):
    extract = LocalExtractor(extended(tmp_path, BEES))
    text = "I'm an apiarist. I used to keep wasps. I gave away my bees. My godson Al is a nurse."
    assert [(claim.slot, claim.value, claim.kind) for claim in extract(Utterance(text)).claims] == [
        ("occupation", "apiarist", Kind.STATE),
        ("keeps", "wasps", Kind.PAST),
        ("keeps", "bees", Kind.ENDED),
        ("occupation", "nurse", Kind.STATE),
        ("godson", "Al", Kind.STATE),
    ]
    assert "keeps" not in load_vocabulary().slots


def test_a_users_file_changes_one_field_and_keeps_the_rest(tmp_path):
    slot = extended(tmp_path, '[slots.employer]\ncardinality = "many"').slots["employer"]
    assert (slot.cardinality, slot.said) == ("many", load_vocabulary().slots["employer"].said)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[slots.x", "line 1|end of document"),
        ("[slot.x]", "not a section"),
        ("[slots.x]", "needs `reads`"),
        ("[slots.x]\nreads = 3", "must be a str"),
        ('[slots.home]\ncardinality = "two"', "one, many"),
        ('[slots.home]\nsays = ["x"]', "no field 'says'"),
        ('[slots.home]\nsaid = "live in {value}"', "list of strings"),
        ('[slots.home]\nsaid = ["{value} live"]', "bare verb"),
        ('[slots.home]\nsaid = ["live in {valeu}"]', "valeu"),
        ('[slots.home]\nsaid = ["live in {value:twon}"]', "class 'twon'"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, text, cause):
    with pytest.raises(hitherto.Error, match=f"more.toml.*(?:{cause})"):
        extended(tmp_path, text)


def test_every_slot_that_a_slot_names_exists():
    slots = load_vocabulary().slots
    for slot in slots.values():
        implied = [*slot.implies, *(rule for value in slot.values.values() for rule in value.implies)]
        assert {*slot.excludes, *slot.ends_with, *(rule.slot for rule in implied)} <= slots.keys()


def test_a_value_implies_others():
    implied = load_vocabulary().implied
    assert implied("diet", "Pescatarian") == (("eats", "meat", True), ("eats", "fish", False))
    assert implied("intolerance", "gluten") == (("eats", "gluten", True),)


@pytest.mark.parametrize(
    ("slot", "value", "how", "sentence"),
    [
        ("occupation", "engineer", {}, "Ada is an engineer"),
        ("studies", "law", {"tense": "past"}, "Ada studied law"),
        ("eats", "meat", {"negated": True}, "Ada does not eat meat"),
        ("home", "Leeds", {"tense": "future"}, "Ada will live in Leeds"),
        ("favourite_ice_cream", "mint", {"tense": "past"}, "Ada's favourite ice cream was mint"),
        ("pet", "six hens", {}, "Ada has six hens"),
        ("owns", "headphones", {}, "Ada owns headphones"),
        ("vehicle", "Lexus", {}, "Ada drives a Lexus"),
        ("lucky_charm", "acorn", {}, "Ada has lucky charm acorn"),
    ],
)
def test_a_fact_reads_as_a_sentence(slot, value, how, sentence):
    assert load_vocabulary().sentence("Ada", slot, value, **how) == sentence
