import gzip
import io
import json
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.errors import FileError
from hitherto.formats.chats import Chat, read_chats

HELLO = {"role": "user", "content": "Hello"}
HI = {"role": "assistant", "content": "Hi"}


def lines(*items):
    return "".join(f"{item if isinstance(item, str) else json.dumps(item)}\n" for item in items)


def read(text, **options):
    return list(read_chats(io.StringIO(text), **{"session": "s", **options}))


def said(*items, **options):
    return [message for chat in read(lines(*items), **options) for message in chat.messages]


def contents(chats):
    return [[message["content"] for message in chat.messages] for chat in chats]


def test_messages_of_a_session_that_lie_together_are_one_chat():
    chats = read(
        lines(
            *(
                {"session": session, "text": text}
                for session, text in zip([1, "1", 2, 1], "abcd", strict=True)
            )
        )
    )
    assert [chat.session for chat in chats] == ["1", "2", "1"]
    assert contents(chats) == [["a", "b"], ["c"], ["d"]]


@pytest.mark.parametrize(
    "text",
    [
        lines(HELLO, HI),
        json.dumps([HELLO, HI]),
        json.dumps([HELLO, HI], indent=2),
        json.dumps({"messages": [HELLO, HI]}, indent=2),
        json.dumps([{"messages": [HELLO, HI]}]),
        json.dumps({"conversations": [{"messages": [HELLO, HI]}]}),
        json.dumps(
            [{"conversations": [{"from": "human", "value": "Hello"}, {"from": "gpt", "value": "Hi"}]}]
        ),
        lines({"Role": "User", "Text": "Hello"}, {"Sender": "BOT", "Message": "Hi"}),
        lines({"type": "human", "data": {"content": "Hello"}}, {"type": "log", "message": HI}),
        lines({"role": " USER.", "text": "Hello", "session": float("nan"), "ts": float("nan")}, HI),
        lines({"prompt": "Hello", "response": "Hi"}),
    ],
)
def test_each_layout_gives_the_same_chat(text):
    assert read(text) == [Chat("s", [HELLO, HI])]


def test_an_agents_write_has_its_name_and_authority():
    assert said({"agent": "travel", "scope": "shared", "text": "Booked.", "authority": 0.3}) == [
        {"role": "agent", "name": "travel", "content": "Booked.", "authority": 0.3}
    ]


def test_a_speaker_who_is_no_role_is_a_named_user():
    assert said({"speaker": "Ines", "text": "Hello", "message_id": 7}) == [
        {**HELLO, "name": "Ines", "id": "7"}
    ]


def test_an_unknown_role_is_not_taken_for_the_user():
    assert said({"role": "narrator", "content": "Hello"})[0]["role"] == "narrator"


def test_parts_and_tool_calls_pass_through():
    parts = [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    calls = [{"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}]
    messages = [
        {"role": "user", "content": parts},
        {"role": "assistant", "content": "", "tool_calls": calls},
        {"role": "tool", "content": "A heron", "tool_call_id": "c1"},
    ]
    assert said({"messages": messages}) == messages


def test_a_tool_call_that_is_an_item_of_its_own_becomes_a_part():
    call = {"type": "function_call", "name": "look", "arguments": "{}"}
    output = {"type": "function_call_output", "output": "A heron"}
    assert said(call, output) == [
        {"role": "assistant", "content": [call]},
        {"role": "tool", "content": [output]},
    ]


def test_a_conversation_lends_its_id_time_and_metadata():
    messages = [HELLO, {**HI, "metadata": {"model": "small"}}]
    (chat,) = read(
        lines({"id": "c9", "date": "2025-03-04", "metadata": {"app": "desk"}, "messages": messages})
    )
    assert chat.session == "c9"
    assert chat.messages[1] == {**HI, "at": "2025-03-04", "metadata": {"app": "desk", "model": "small"}}


def test_unnamed_conversations_are_named_after_the_file_and_kept_apart(tmp_path):
    path = tmp_path / "support.jsonl.gz"
    path.write_bytes(gzip.compress(lines({"messages": [HELLO]}, {"messages": [HELLO]}).encode()))
    assert [chat.session for chat in read_chats(path)] == ["support", "support-2"]


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines(HELLO, HI).encode())))
    assert list(read_chats("-")) == [Chat("stdin", [HELLO, HI])]


@pytest.mark.parametrize(
    ("written", "at"),
    [
        ("2025-03-04T09:12:00+09:00", "2025-03-04T09:12:00+09:00"),
        ("2025-03-04 09:12:00 -0500", "2025-03-04T09:12:00-05:00"),
        ("Tue, 04 Mar 2025 09:12:00 +0530", "2025-03-04T09:12:00+05:30"),
        ("March 4, 2025 9:12 PM", "2025-03-04T21:12:00Z"),
        ("4 March 2025", "2025-03-04"),
        (20250304, "2025-03-04"),
        (1741079520, "2025-03-04T09:12:00Z"),
        (1741079520.25, "2025-03-04T09:12:00.250000Z"),
        ("1741079520.000200", "2025-03-04T09:12:00.000200Z"),
        (1741079520_000, "2025-03-04T09:12:00Z"),
        (1741079520_000_000, "2025-03-04T09:12:00Z"),
        (1741079520_000_000_000, "2025-03-04T09:12:00Z"),
        (0, None),
        ("", None),
    ],
)
def test_a_time_becomes_iso_text_with_its_offset(written, at):
    assert said({**HELLO, "createdAt": written})[0].get("at") == at


def test_a_date_and_a_time_of_day_are_joined():
    assert said({**HELLO, "date": "2025-03-04", "time": "09:12"})[0]["at"] == "2025-03-04T09:12:00Z"


def test_an_undated_message_takes_its_neighbours_time():
    messages = said(HI, {**HELLO, "ts": "2025-03-04"}, {**HELLO, "ts": "2025-03-05"}, HI)
    assert [message["at"] for message in messages] == ["2025-03-04", "2025-03-04", "2025-03-05", "2025-03-05"]


def test_a_later_date_settles_the_order_of_day_and_month():
    messages = said(*({**HELLO, "date": date} for date in ("03/04/2025", "05/05/2025", "13/05/2025")))
    assert [message["at"] for message in messages] == ["2025-04-03", "2025-05-05", "2025-05-13"]


def test_dates_that_stay_ambiguous_need_an_order():
    with pytest.raises(FileError, match=r"line 2.*03/04/2025.*date.order"):
        said(HI, {**HELLO, "date": "03/04/2025"})
    assert said({**HELLO, "date": "03/04/2025"}, date_order="mdy")[0]["at"] == "2025-03-04"


BAD_LINES = [
    ('{"role": "user", "content": ', "bad_json"),
    ('"just text"', "not_a_message"),
    ({"role": "user", "words": "Hello"}, "no_content"),
    ({"role": ["user"], "content": "Hello"}, "bad_role"),
    ({"content": {"a": 1}}, "bad_content"),
    ({**HELLO, "ts": "soon"}, "bad_instant"),
    ({**HELLO, "ts": "2025-02-30"}, "bad_instant"),
    ({**HELLO, "ts": 12.5}, "bad_instant"),
    ({**HELLO, "authority": 30}, "bad_authority"),
    ({**HELLO, "metadata": "x"}, "bad_metadata"),
    ({"id": "m1", "content": "Another"}, "repeated_id"),
]


@pytest.mark.parametrize(("bad", "code"), BAD_LINES)
def test_a_bad_line_goes_to_the_callback_and_the_chat_stays_whole(bad, code):
    refused = []
    text = lines({**HELLO, "id": "m1"}, bad, HI)
    chats = read(text, on_refused=lambda line, error: refused.append((line, error.code)))
    assert (contents(chats), refused) == ([["Hello", "Hi"]], [(2, code)])


@pytest.mark.parametrize(("bad", "code"), BAD_LINES)
def test_with_no_callback_a_bad_line_raises_with_file_and_line(tmp_path, bad, code):
    (tmp_path / "log.jsonl").write_text(lines({**HELLO, "id": "m1"}, bad))
    with pytest.raises(FileError, match=r"log\.jsonl, line 2: ") as raised:
        list(read_chats(tmp_path / "log.jsonl"))
    assert raised.value.code == code


def test_a_bad_message_inside_a_conversation_is_named():
    with pytest.raises(FileError, match="line 1, message 2 of session 'c9'"):
        said({"id": "c9", "messages": [HELLO, 5]})


def test_a_chat_is_given_before_the_whole_file_is_read(tmp_path):
    path = tmp_path / "long.jsonl"
    path.write_text(lines(*({"session": number, "text": "word " * 200} for number in range(2000))))
    seen = []
    chats = read_chats(path, progress=lambda done, total: seen.append((done, total)))
    next(chats)
    assert seen[-1][0] < path.stat().st_size / 2
    assert len(list(chats)) == 1999
    assert seen[-1] == (path.stat().st_size,) * 2


def node(parent, role, time, *parts, **more):
    message = {"author": {"role": role, "name": None}, "create_time": time and 1741079520 + time}
    return {
        "parent": parent,
        "message": {**message, "content": {"content_type": "text", "parts": parts}, **more},
    }


def chatgpt(**more):
    picture = {"content_type": "image_asset_pointer", "asset_pointer": "file-service://a"}
    speech = {"content_type": "audio_transcription", "text": "Spoken"}
    mapping = {
        "root": {"parent": None, "message": None},
        "hidden": node(
            "root", "system", None, "Rules", metadata={"is_visually_hidden_from_conversation": True}
        ),
        "asked": node("hidden", "user", 1, picture, "Kept"),
        "edited": node("hidden", "user", 9, "Edited"),
        "thought": node("asked", "assistant", 2, content={"content_type": "thoughts", "thoughts": []}),
        "replied": node("thought", "assistant", None, speech),
    }
    return {
        "conversation_id": "c1",
        "create_time": 1741079520.5,
        "current_node": "replied",
        "mapping": mapping,
    } | more


def test_a_chatgpt_export_gives_the_branch_that_was_kept():
    at = "2025-03-04T09:12:01Z"
    messages = [
        {"role": "user", "content": "Kept", "id": "asked", "at": at},
        {"role": "assistant", "content": "Spoken", "id": "replied", "at": at},
    ]
    assert read(json.dumps([chatgpt()])) == [Chat("c1", messages)]


def test_with_no_current_node_the_newest_branch_is_kept():
    assert contents(read(json.dumps([chatgpt(current_node=None)]))) == [["Edited"]]


@pytest.mark.parametrize("parent", ["missing", "replied"])
def test_a_broken_tree_loses_no_message(parent):
    conversation = chatgpt()
    conversation["mapping"]["thought"]["parent"] = parent
    assert sorted(contents(read(json.dumps([conversation])))[0]) == ["Edited", "Kept", "Spoken"]


def test_a_current_node_that_is_not_there_loses_no_message():
    assert sorted(contents(read(json.dumps([chatgpt(current_node="gone")])))[0]) == [
        "Edited",
        "Kept",
        "Spoken",
    ]


def test_chatgpt_content_of_an_unknown_kind_is_refused():
    conversation = chatgpt()
    conversation["mapping"]["asked"]["message"]["content"] = {"content_type": "new", "script": "Kept"}
    with pytest.raises(FileError, match=r"session 'c1'.*no text"):
        read(json.dumps([conversation]))


def claude(uuid, sender, minute, text, **more):
    return {
        "uuid": uuid,
        "sender": sender,
        "created_at": f"2025-03-04T09:0{minute}:00.000000Z",
        "text": text,
        **more,
    }


def test_a_claude_export_keeps_attachments_and_reasoning_out_of_what_was_said():
    attachments = [{"file_name": "letter.txt", "extracted_content": "I live in Oslo."}]
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hi", "citations": []}]
    messages = [
        claude("a", "human", 0, "Hello", attachments=attachments),
        claude("b", "assistant", 1, "Hm Hi", content=blocks),
    ]
    (chat,) = read(json.dumps([{"uuid": "c2", "name": "A letter", "chat_messages": messages}]))
    assert chat.session == "c2"
    assert [(message["role"], message["id"], message["content"]) for message in chat.messages] == [
        ("tool", "a/1", "I live in Oslo."),
        ("user", "a", "Hello"),
        ("assistant", "b", [{"type": "text", "text": "Hi"}]),
    ]


@pytest.mark.parametrize(("leaf", "kept"), [("b", "First"), (None, "Retry")])
def test_a_claude_export_gives_the_current_branch_or_else_the_newest(leaf, kept):
    messages = [
        claude("a", "human", 0, "Hello", parent_message_uuid="00000000-0000-4000-8000-000000000000"),
        claude("b", "assistant", 1, "First", parent_message_uuid="a"),
        claude("c", "assistant", 2, "Retry", parent_message_uuid="a"),
    ]
    export = [{"uuid": "c2", "current_leaf_message_uuid": leaf, "chat_messages": messages}]
    assert contents(read(json.dumps(export))) == [["Hello", kept]]


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "export.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/conversations-001.json", json.dumps([chatgpt(conversation_id="c2")]))
        archive.writestr("data/conversations-000.json", json.dumps([chatgpt()]))
        archive.writestr("data/shared_conversations.json", "[1]")
        archive.writestr("__MACOSX/data/._conversations-000.json", "\0")
    return path


def test_an_export_is_read_zipped_or_unpacked(export, tmp_path):
    zipfile.ZipFile(export).extractall(tmp_path)
    seen = []
    chats = list(read_chats(export, progress=lambda done, total: seen.append(done / total)))
    assert [chat.session for chat in chats] == ["c1", "c2"]
    assert chats == list(read_chats(tmp_path / "data"))
    assert seen == sorted(seen) and seen[-1] == 1


def test_a_zip_that_was_cut_short_says_so(export):
    export.write_bytes(export.read_bytes()[:200])
    with pytest.raises(FileError, match=r"export\.zip is damaged"):
        list(read_chats(export))


def test_a_zip_on_a_pipe_asks_for_its_path(export):
    with pytest.raises(FileError, match="the path of an export's zip"):
        list(read_chats(io.BytesIO(export.read_bytes())))


def test_what_holds_no_conversations_says_so(tmp_path):
    with pytest.raises(FileError, match=r"holds no conversations\.json"):
        list(read_chats(tmp_path))
    with pytest.raises(FileError, match="is empty"):
        read("\n")
    with pytest.raises(FileError, match="not JSON or JSON Lines"):
        read("role,content\nuser,Hello\n")


KEYS = """role content text parts author message messages mapping parent current_node chat_messages uuid id
    parent_message_uuid attachments ts date time session metadata authority type"""
ANY_JSON = st.recursive(
    st.sampled_from([None, True, 0, 1.5, 10**30, "", "id", "user", "2025-03-04", "13/04/2025"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
    max_leaves=20,
)


@given(ANY_JSON)
def test_any_line_is_read_or_refused_and_costs_no_other_line(item):
    text = lines({**HELLO, "session": "first"}, json.dumps(item), {**HI, "session": "last"})
    chats = read(text, on_refused=lambda line, error: None)
    assert (chats[0], chats[-1]) == (Chat("first", [HELLO]), Chat("last", [HI]))


def test_the_fixture_of_fourteen_sessions_is_read_under_its_own_dates(shared):
    chats = list(read_chats(shared / "data" / "mem101" / "corpus.jsonl"))
    assert [chat.session for chat in chats] == [str(number) for number in range(1, 15)]
    assert chats[0].messages[0]["at"] == "2025-03-04T09:12:00Z"
