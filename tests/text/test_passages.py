from hypothesis import given, settings
from hypothesis import strategies as st

from hitherto.text.packing import pack, spans
from hitherto.text.passages import PASSAGE_CHARACTERS, embedded_text, split
from hitherto.text.terms import term

PIECES = st.sampled_from(["word ", "End. ", "\n", "\n\n", " " * 700, "猫" * 90, "x" * 450, "a, b ", "。"])


@settings(max_examples=60)
@given(st.lists(PIECES, max_size=60).map("".join))
def test_passages_fit_the_limit_and_drop_nothing_but_space(text):
    passages = [text[start:end] for start, end in split(text)]
    assert all(0 < len(each) <= PASSAGE_CHARACTERS and each == each.strip() for each in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert spans(pack(text).passages) == split(text)


def test_a_cut_falls_between_sentences_and_leaves_no_scrap():
    text = "This sentence has exactly forty letters. " * 26
    first, second = (text[start:end] for start, end in split(text))
    assert first.endswith(".") and second.startswith("This")
    assert abs(len(first) - len(second)) < 50


def test_the_embedder_gets_the_speaker_and_no_markdown():
    assert embedded_text("## Plan\n* **C#** first", "Ines") == "Ines: Plan C# first"
    assert embedded_text("***", None) == "***"


def test_forms_of_a_word_are_one_term():
    assert term("bought") == term("buying") == term("buys")
    assert term("bought") != term("brought")


def test_a_word_repeated_more_often_than_a_byte_counts_is_packed():
    assert pack("a " * 400).counts == bytes([255])
