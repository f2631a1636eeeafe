import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.text.tokenizer import tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('what\'s "QX-4471" in src/io.py?', ["what", "s", "qx", "4471", "in", "src", "io", "py"]),
        ("Zürich Marić Bogumił STRASSE Straße", ["zurich", "maric", "bogumil", "strasse", "strasse"]),
        ("Мой город МОСКВА", ["мои", "город", "москва"]),
        ("京都へ", ["京", "都", "へ", "京都", "都へ"]),
        ("ＡＢＣ猫", ["abc", "猫"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("— … 🙂", []),
    ],
)
def test_words_lose_case_and_accents_in_any_script(text, expected):
    assert tokens(text) == expected


@given(st.text())
def test_no_token_can_be_read_as_query_syntax(text):
    assert all(token and all(c.isalnum() or not c.isascii() for c in token) for token in tokens(text))
