"""A folder as people really save it gives the same key, or a message that names the cause."""

import json

import pytest
import yaml

import hitherto
from hitherto import limits
from hitherto.evaluation.components import Trial
from hitherto.evaluation.folder import read_folder


def rewrite(path, change, encoding="utf-8"):
    path.write_bytes(change(path.read_text(encoding="utf-8")).encode(encoding))


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n"), "utf-8-sig"),
        (lambda text: text, "utf-16"),
        (lambda text: f"```yaml\n{text}```\n", "utf-8"),
        (lambda text: text.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t"), "utf-8"),
        (lambda text: text.replace("surface_forms", "Surface Forms").replace("pii:", "PII:"), "utf-8"),
        (lambda text: text.replace("2024-09-09", "9 September 2024").replace("2024-08", "Aug 2024"), "utf-8"),
        (lambda text: text.replace("[2, 4]", "2, 4").replace("sessions: [2]", "sessions: '2'"), "utf-8"),
        (lambda text: text.replace("resolves_to: null", "resolves_to: ~"), "utf-8"),
        (lambda text: text.replace("{agent: shop-agent,", "{<<: {agent: shop-agent},"), "utf-8"),
        (lambda text: json.dumps(yaml.safe_load(text), indent="\t", default=str), "utf-8"),
    ],
)
def test_a_key_saved_another_way_is_the_same_key(example, copy, change, encoding):
    rewrite(copy / "gold.yml", change, encoding)
    (copy / "gold.yml").rename(copy / "Gold.YAML")
    assert read_folder(copy).key == read_folder(example).key


def test_a_number_with_a_leading_zero_stays_as_written(copy):
    rewrite(copy / "gold.yml", lambda text: text.replace("555 0142 889", "07700"))
    assert read_folder(copy).key.personal[2].value == "07700"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "resolves_to: 2024-09-09",
            "resolves_to: 09/10/2024",
            r"line 36: resolves_to \('09/10/2024'\) is not one",
        ),
        (
            "resolves_to: 2024-09-09",
            "resolves_to: 2024-02-31",
            "line 36: resolves_to .* is not one clear date",
        ),
        (", resolves_to: 2024-09-09", "", "line 36: this entry has no resolves_to"),
        ("Belgium, session: 2", "Belgium", "line 19: this entry has no session"),
        ("    replacement: {value: Portugal, session: 4}\n", "", "line 18: this entry has no replacement"),
        ("trust: low", "trust: middling", "trust must be high or low"),
        ("[2, 4]", "[2, 4", r"line \d+: It is not YAML"),
        ("procedures:", "pii:", "pii is given twice"),
        ("{kind: phone, value: 555 0142 889, session: 3}", "phone", "an entry of pii must be a map"),
        ("user: Osric", "user: " + "[" * 5000, "nests too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_key_is_refused_with_its_place(copy, old, new, message):
    rewrite(copy / "gold.yml", lambda text: text.replace(old, new))
    with pytest.raises(hitherto.Error, match=f"gold.yml.*{message}") as refusal:
        read_folder(copy)
    assert refusal.value.code == "bad_key"


@pytest.mark.parametrize("text", ["", "# To do", "title: my key"])
def test_a_key_with_nothing_to_score_is_refused(copy, text):
    (copy / "gold.yml").write_text(text)
    with pytest.raises(hitherto.Error, match="nothing to score"):
        read_folder(copy)


def test_a_key_past_the_limit_is_refused(copy):
    (copy / "gold.yml").write_text("#" * (limits.KEY_CHARACTERS + 1))
    with pytest.raises(hitherto.Error, match="over 4,000,000 characters"):
        read_folder(copy)


def test_turns_are_put_in_order_of_time(example, copy):
    rewrite(copy / "corpus.jsonl", lambda text: "\n\n".join(reversed(text.splitlines())))
    assert read_folder(copy) == read_folder(example)


def test_agents_writes_may_be_blank_or_absent(copy):
    (copy / "agent_writes.jsonl").write_text("\n")
    blank = read_folder(copy)
    (copy / "agent_writes.jsonl").unlink()
    assert read_folder(copy) == blank


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{not json", "corpus.jsonl, line 15"),
        ('{"session": 8, "text": "Hello"}', "session 8 has no times"),
        ('{"session": 1, "ts": "2024-02-07", "text": "Hello", "authority": 7}', "authority"),
    ],
)
def test_a_turn_that_cannot_be_stored_stops_the_run(copy, line, message):
    rewrite(copy / "corpus.jsonl", lambda text: text + line)
    with pytest.raises(hitherto.Error, match=message):
        Trial(copy)


@pytest.mark.parametrize("name", ["corpus.jsonl", "gold.yml"])
def test_a_missing_file_is_named(copy, name):
    (copy / name).unlink()
    with pytest.raises(hitherto.Error, match=f"has no {name}"):
        read_folder(copy)
