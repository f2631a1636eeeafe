import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

import hitherto
from hitherto.cli import group

ROOT = Path(__file__).resolve().parents[2]
PAGE = "---\ntitle: Café\n---\nCafé\n====\n\nowner:: [[Zoë]]\n\n## Menu\n\nCrème brûlée à la française.\n"


@pytest.fixture
def db(url):
    with hitherto.open(url, embedder=False) as opened:
        yield opened


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            (folder / name).unlink()
        else:
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def git(folder, *arguments, when="2020-01-01T00:00:00Z"):
    settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
    own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", "-C", folder, *arguments]
    return subprocess.run(
        command, env=own | settings, check=True, capture_output=True, encoding="utf-8"
    ).stdout


def commit(repository, year, files):
    git(write(repository, files), "add", "-A")
    git(repository, "commit", "-qm", "edit", when=f"{year}-01-01T09:00:00+02:00")


@pytest.fixture
def repository(tmp_path, missing):
    if not shutil.which("git"):
        missing("there is no git program")
    (folder := tmp_path / "project").mkdir()
    git(folder, "init", "-qb", "main")
    return folder


def held(db, **when):
    return {each.key: db.document(each.key, **when).text for each in db.documents(**when)}


def test_a_folder_is_kept_in_step_and_a_deleted_file_ends(db, tmp_path):
    passed_over = {".trash/x.md": "x", "node_modules/y/README.md": "y", "code.py": "z"}
    folder = write(tmp_path / "wiki", {"a.md": "one", "sub/b.TXT": "two", "c.md": "three"} | passed_over)
    assert db.ingest(folder, at="2020").new == 3
    db.put_document("wiki/by-hand.md", "mine")
    done = db.ingest(write(folder, {"a.md": "uno", "c.md": None}))
    assert (done.new, done.changed, done.removed, done.unchanged) == (0, 1, 1, 1)
    assert held(db) == {"wiki/a.md": "uno", "wiki/by-hand.md": "mine", "wiki/sub/b.TXT": "two"}
    assert held(db, as_of="2021")["wiki/c.md"] == "three"
    assert db.ingest(folder).known == done.known


def test_keys_do_not_depend_on_how_the_path_is_spelled(db, tmp_path, monkeypatch):
    folder = write(tmp_path / "wiki", {"a.md": "one", "sub/b.md": "two"})
    db.ingest(folder)
    for here, path in ((tmp_path, "wiki/"), (tmp_path, "wiki/sub"), (tmp_path, "./wiki/a.md"), (folder, ".")):
        monkeypatch.chdir(here)
        db.ingest(path)
        assert list(held(db)) == ["wiki/a.md", "wiki/sub/b.md"]


def test_another_projects_documents_are_not_taken_for_deleted(db, tmp_path):
    db.ingest(write(tmp_path / "shop" / "docs", {"a.md": "one"}))
    done = db.ingest(write(tmp_path / "blog" / "docs", {"b.md": "two"}))
    assert list(held(db)) == ["docs/a.md", "docs/b.md"]
    assert "from shop" in done.notes[0]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, ending):
    with hitherto.open(":memory:", embedder=False) as db:
        db.ingest(write(tmp_path, {"a.md": PAGE.replace("\n", ending).encode(encoding)}) / "a.md")
        assert held(db) == {"a.md": PAGE}
        assert db.resolve("Café", "owner").values == ["Zoë"]


@pytest.mark.parametrize("data", [b"%PDF-1.7", b"abc\0\0\1def", "é é é".encode() + b"\xff"])
def test_a_refused_file_keeps_its_last_version_and_costs_no_other(db, tmp_path, data):
    db.ingest(folder := write(tmp_path / "wiki", {"a.md": "one"}))
    done = db.ingest(write(folder, {"a.md": data, "b.md": "two"}))
    assert (done.refused, held(db)) == (1, {"wiki/a.md": "one", "wiki/b.md": "two"})
    assert "a.md" in done.reasons[0].message


def test_links_and_ignored_files_are_left_out(db, repository, tmp_path):
    write(repository, {".gitignore": "private/\n", "a.md": "one", "private/b.md": "two"})
    (repository / "link.md").symlink_to(write(tmp_path, {"outside.md": "three"}) / "outside.md")
    db.ingest(repository)
    assert list(held(db)) == ["a.md"]
    assert db.ingest(repository / "private").new == 1


def test_ignored_files_are_left_out_in_and_after_a_submodule(db, repository):
    git(write(repository / "lib", {".gitignore": "own.md\n"}), "init", "-q")
    commit(repository / "lib", 2001, {"a.md": "one", "own.md": "two"})
    commit(repository, 2001, {".gitignore": "secrets.txt\n", "secrets.txt": "three", "z.md": "four"})
    db.ingest(repository)
    assert list(held(db)) == ["lib/a.md", "z.md"]


def test_nothing_is_taken_where_git_cannot_tell_what_it_ignores(db, repository):
    write(repository, {".gitignore": "secrets.txt\n", "secrets.txt": "one", ".git/config": "[broken"})
    with pytest.raises(hitherto.Error, match="which files"):
        db.ingest(repository)
    assert db.documents() == []


@pytest.mark.parametrize(
    ("name", "git", "code"),
    [("typo", False, "no_file"), ("", False, "no_documents"), ("", True, "no_repository")],
)
def test_nothing_to_ingest_is_an_error(db, tmp_path, name, git, code):
    with pytest.raises(hitherto.Error) as raised:
        db.ingest(tmp_path / name, git=git)
    assert raised.value.code == code


def test_history_gives_each_date_its_files_and_again_writes_nothing(db, repository):
    commit(repository, 2001, {"docs/a.md": "one", "docs/é [1].md": "two", "README.md": "elsewhere"})
    commit(repository, 2002, {"docs/a.md": "typo"})
    commit(repository, 2002, {"docs/a.md": "uno"})
    git(repository, "checkout", "-qb", "side")
    commit(repository, 2003, {"docs/é [1].md": None, "docs/b.md": "two"})
    git(repository, "checkout", "-q", "main")
    git(repository, "merge", "-q", "--no-ff", "-m", "merge", "side", when="2005-01-01T00:00:00Z")
    write(repository, {"docs/a.md": "not committed"})
    done = db.ingest(repository / "docs", git=True)
    assert (done.commits, done.new, done.changed, done.removed, done.refused) == (4, 3, 2, 1, 0)
    assert held(db, as_of="2001-06") == {"docs/a.md": "one", "docs/é [1].md": "two"}
    assert held(db, as_of="2004") == {"docs/a.md": "uno", "docs/é [1].md": "two"}
    assert held(db) == {"docs/a.md": "uno", "docs/b.md": "two"}
    assert db.ingest(repository / "docs", git=True).known == done.known


def test_today_is_the_checked_out_commit_after_a_reset_or_a_wrong_clock(db, repository):
    commit(repository, 2001, {"a.md": "one"})
    commit(repository, 2002, {"a.md": "two", "b.md": "more"})
    db.ingest(repository, git=True)
    git(repository, "reset", "-q", "--hard", "HEAD~")
    db.ingest(repository, git=True)
    assert held(db) == {"a.md": "one"}
    commit(repository, 2090, {"a.md": "three"})
    db.ingest(repository, git=True)
    assert held(db) == {"a.md": "three"}


def test_a_shallow_clone_says_so_and_its_past_can_be_added_later(db, repository, tmp_path):
    commit(repository, 2001, {"a.md": "one"})
    commit(repository, 2002, {"a.md": "two"})
    git(tmp_path, "clone", "-q", "--depth=1", repository.as_uri(), "clone")
    assert "shallow" in db.ingest(tmp_path / "clone", git=True).notes[0]
    git(tmp_path / "clone", "fetch", "-q", "--unshallow")
    assert db.ingest(tmp_path / "clone", git=True).notes == []
    assert (held(db, as_of="2001-06"), held(db)) == ({"a.md": "one"}, {"a.md": "two"})


def test_a_repository_with_no_commit_says_so(db, repository):
    with pytest.raises(hitherto.Error, match="no commit yet"):
        db.ingest(repository, git=True)


def test_the_command_ends_with_3_when_a_file_is_refused(tmp_path):
    folder = write(tmp_path / "wiki", {"a.md": "one", "b.md": b"%PDF-1.7"})
    options = ["--db", str(tmp_path / "s.db"), "--embedder", "none", "--json"]
    result = CliRunner().invoke(group, ["ingest", str(folder), *options])
    assert (result.exit_code, json.loads(result.stdout)["new"]) == (3, 1)


def pages_at(repository, revision):
    names = git(repository, "ls-tree", "-rz", "--name-only", revision, "docs").split("\0")
    return {name: git(repository, "show", f"{revision}:{name}") for name in names if name.endswith(".md")}


def check_recall_follows(repository):
    """Each line that was replaced is found as of the first commit, and no hit is out of its time."""
    log = git(repository, "log", "--first-parent", "--reverse", "--format=%H %cI", "--", "docs/*.md")
    revision, date = log.splitlines()[0].split()
    early, today = pages_at(repository, revision), pages_at(repository, "HEAD")
    replaced = [
        (name, line)
        for name, text in early.items()
        for line in text.splitlines()
        if len(line.split()) >= 12 and line not in today.get(name, "")
    ]
    assert replaced
    with hitherto.open(":memory:", embedder=False) as db:
        assert db.ingest(repository / "docs", git=True).refused == 0
        assert (held(db, as_of=date), held(db)) == (early, today)
        for name, line in replaced[:: len(replaced) // 40 + 1]:
            then, now = (db.recall(line, as_of=when, role="hitherto:document").hits for when in (date, None))
            assert any(hit.path == name and line in hit.turn.text for hit in then)
            assert all(hit.turn.text in early[hit.path] for hit in then)
            assert all(hit.turn.text in today[hit.path] for hit in now)


def test_recall_follows_the_history_of_this_projects_manual(repository):
    own = (ROOT / ".git").exists() and git(ROOT, "rev-parse", "--is-shallow-repository") == "false\n"
    if not own or len(set(git(ROOT, "log", "--first-parent", "--format=%ct", "--", "docs").split())) < 20:
        pytest.skip("this checkout lacks the manual's history; the next test makes one")
    check_recall_follows(ROOT)


def test_recall_follows_a_history_that_is_made_from_the_manual(repository):
    pages = {
        f"docs/{name}.md": (ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in ("model", "files")
    }
    commit(repository, 2001, {name: text.replace(" is ", " was ") for name, text in pages.items()})
    commit(repository, 2002, {"docs/model.md": pages["docs/model.md"]})
    commit(repository, 2003, {"docs/files.md": None})
    check_recall_follows(repository)
