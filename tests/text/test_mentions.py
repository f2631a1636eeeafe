import pytest

from hitherto.text.mentions import Mentions


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("ada", "Ada, ADA's ada_notes Canada adam", "█, █'s █_notes Canada adam"),
        ("Zoe", "Zoë Zoe\u0308 Zoëlle éZoe e\u0301Zoe", "█ █ Zoëlle éZoe e\u0301Zoe"),
        ("Straße", "STRASSE straßen", "█ straßen"),
        ("O'Neil", "O’Neil", "█"),
        ("Ирина", "ирина Иринами", "█ Иринами"),
        ("李明", "我是李明。", "我是█。"),
        ("ada", "我是Ada。", "我是█。"),
        ("राम", "राम रामा", "█ रामा"),
        ("will", "Will will go", "█ will go"),
        ("C++", "C++ C C#", "█ C C#"),
        ("ada", r"hi\nAda \u201cAda q=to%20ada nada 20ada", r"hi\n█ \u201c█ q=to%20█ nada 20ada"),
        ("Zoë King", r"Zo\u00eb King, Zo%C3%AB%20King, Zo%C3%AB+King", "█, █, █"),
        ("ada@example.org", "?to=ada%40example.org", "?to=█"),
        ("a.b", "a.b axb", "█ axb"),
        ("ada byron", "Ada\nByron ada-byron adabyron", "█ █ adabyron"),
        ("member 1", "member 1, member 10, member 1.5", "█, member 10, member 1.5"),
        ("07700 900123", "07700900123 (07700) 900-123 077009001234", "█ (█ 077009001234"),
    ],
)
def test_a_name_is_found_as_whole_words(name, text, left):
    assert Mentions([name]).struck(text) == left


def test_names_that_overlap_go_whole_and_a_spared_one_stays():
    assert Mentions(["ada", "ada king", "king st"]).struck("Ada King St") == "█"
    assert Mentions(["ada"], ["Ada Byron"]).struck("ada byron, Ada Byrons") == "ada byron, █ Byrons"


def test_keys_and_numbers_of_json_are_searched():
    assert Mentions(["7700900123"]).struck({"7700900123": [7700900123, 7]}) == {"█": ["█", 7]}
