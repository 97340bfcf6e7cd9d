"""The `sh` and `python` blocks of the README and the guides run as written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import graphres
from graphres.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def commands(script):
    """The graphres commands in a script. Others, such as the one that runs these tests, are passed over."""
    lines = (
        shlex.split(line.removeprefix("uv run "), comments=True) for line in script.replace("\\\n", " ").splitlines()
    )
    return [words[1:] for words in lines if words[:1] == ["graphres"]]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_page_runs(page, neo4j, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda url: True)
    for name in graphres.datasets()["name"]:
        graphres.drop(name, yes=True)
    names = {}
    for language, text in blocks(page):
        if language == "python":
            exec(text, names)
        for words in commands(text) if language == "sh" else []:
            done = CliRunner().invoke(app, words, input="y\nn\nq\n", catch_exceptions=False)
            assert done.exit_code == 0, done.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
