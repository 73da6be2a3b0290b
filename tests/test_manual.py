"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from swarmscope.app.cli import main
from swarmscope.app.cli.parser import parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language=r"\w*"):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def commands(page):
    lines = "\n".join(blocks(page)).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("swarmscope ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_documented_commands_run(page, tmp_path, monkeypatch):
    """Those on the reader's own files can only be parsed; those on what an earlier one made are run."""
    monkeypatch.chdir(tmp_path)
    for words in commands(page):
        options = parse(words)
        reads_model = options.command in ("classify", "evaluate")
        inputs = [*getattr(options, "paths", ()), *([options.model] if reads_model else ())]
        endless = options.command in ("window", "demo") or "--watch" in words
        resized = options.command == "simulate" and options.settings  # such as ten days of EEG
        if not endless and not resized and all(map(Path.exists, inputs)):
            assert main(words) == 0, words


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for code in blocks(ROOT / "docs" / "python.md", "python"):
        exec(code, {})
    assert "Simulated data." in capsys.readouterr().out
