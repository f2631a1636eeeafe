"""Some transcripts give the speaker's name as the role."""

import io

import pytest


@pytest.mark.parametrize("more", [{}, {"at": "2024-01-01"}, {"id": "m1"}], ids=["undated", "dated", "id"])
def test_a_name_leaves_a_role_and_sending_the_turn_again_does_not_restore_it(db, more):
    message = {"role": "Zorvane", "content": "Hello.", **more}
    db.remember(message)
    assert db.erase(entity="Zorvane", match_case=True).turns_masked == 1
    assert db.remember(message).duplicate == 1
    db.export(exported := io.StringIO())
    assert "zorvane" not in exported.getvalue().lower()
    assert db.verify().damage == []


def test_the_usual_roles_name_no_one(db):
    db.remember({"role": "assistant", "content": "I am an assistant."})
    db.erase(value="assistant")
    assert [(turn.role, turn.text) for turn in db.turns()] == [("assistant", "I am an █████████.")]
