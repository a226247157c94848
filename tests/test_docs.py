"""The manual's examples run, and the output that it shows is real."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import rulesure as rs
from rulesure.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(console|python)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@every_page
def test_examples_run_and_print_what_is_shown(page, command, capsys):
    """A command runs if its output is shown, whole or up to a line of dots."""
    names = {"__name__": "example"}
    for language, source, shown in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(source, page.name, "exec"), names)
            printed = capsys.readouterr().out
        elif source.startswith("python examples/"):
            runpy.run_path(source.split()[1])
        elif shown and source.startswith("rulesure "):
            _, out, err = command(*shlex.split(source)[1:])
            printed = re.sub("notice: compiling.*\n", "", err) + out
        else:
            continue
        if shown:
            assert printed.startswith(shown[:-4]) if shown.endswith("\n...\n") else printed == shown


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            lines = re.findall("#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", line).strip().lower().replace(" ", "-") for line in lines]


def test_the_reference_and_the_contents_leave_nothing_out():
    reference, readme = (path.read_text(encoding="utf-8") for path in (ROOT / "docs" / "reference.md", PAGES[0]))
    names = [*rs.__all__, *(f"rulesure {command.callback.__name__}" for command in app.registered_commands)]
    assert [name for name in names if not re.search(rf"`(rs\.)?{name}\b", reference)] == []
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
