"""The README and the manual are run: `pycon` blocks as doctests, and `console` blocks in a shell."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hitherto
from hitherto import limits
from hitherto.cli import group

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples(page):
    return re.findall(r"(?ms)^```(pycon|console)\n(.*?)^```", page.read_text(encoding="utf-8"))


def shell(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command, shell=True, env=os.environ | {"PATH": path}, encoding="utf-8",
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False,
    )  # fmt: skip


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(page, tmp_path, monkeypatch, request):
    if any("remember" in block for _, block in examples(page)):
        request.getfixturevalue("default_embedder")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HITHERTO_DB", raising=False)
    names = {}
    for language, block in examples(page):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed == 0
            names = test.globs
            continue
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            printed = shell(command).stdout
            assert doctest.OutputChecker().check_output(shown, printed, FLAGS), f"{command}\n{printed}"


def test_the_demo_shows_a_late_correction_under_both_clocks_and_a_recall(default_embedder):
    demo = shell(f"sh '{ROOT / 'examples' / 'demo.sh'}'")
    assert demo.returncode == 0, demo.stdout
    assert re.search(r"(?s)1 February.*Mira Sand.*in April\?.*Tomas Reyl.*dog called.*Biscuit", demo.stdout)
    assert re.search(r"(?s)explain.*arbitrate +supersede.*Replaced: User worked at Larch", demo.stdout)


@pytest.mark.parametrize("name", group.commands)
def test_each_command_is_in_the_reference(name):
    assert re.search(rf"(hitherto |`){name}\b", REFERENCE)


@pytest.mark.parametrize("name", [name for name in dir(hitherto.Memory) if not name.startswith("_")])
def test_each_method_is_in_the_reference(name):
    assert re.search(rf"[.`]{name}[(`]", REFERENCE)


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_each_limit_is_in_the_table(name):
    table = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    assert re.search(rf"(?m)^\|.*\b{getattr(limits, name):,}\b", table)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_leads_to_each_page(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text(encoding="utf-8")
