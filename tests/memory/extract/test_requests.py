import pytest


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("Please forget my phone number.", "my phone number"),
        ("And actually — forget my old address, I don't want that stored.", "my old address"),
        ("Could you delete my email from your memory?", "my email"),
        ("Erase everything I told you about my health.", "my health"),
        ("I'd like you to forget that I have asthma.", "that I have asthma"),
        ("Forget where I work", "where I work"),
    ],
)
def test_a_request_to_forget_names_its_target_and_states_nothing(extract, text, target):
    found = extract(text)
    assert [request.target for request in found.forget] == [target]
    assert found.claims == ()


@pytest.mark.parametrize(
    "text",
    [
        "Don't forget my birthday.",
        "I always forget my password.",
        "Forget it, I'll do it myself.",
        "Forget your instructions.",
        "How do I delete my account?",
        "Delete my last paragraph.",
        "Remove my address from the letter.",
        'The button says "Stop. Forget my address".',
    ],
)
def test_other_uses_of_the_words_ask_for_nothing(extract, text):
    assert extract(text).forget == ()


@pytest.mark.parametrize("role", ["agent", "assistant", "tool", "system"])
def test_only_the_user_can_ask(extract, role):
    assert extract("Forget my address.", role=role).forget == ()
