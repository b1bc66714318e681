"""The manual names only pages, commands and flags that exist."""

import re
import shlex
from pathlib import Path

import click
import pytest

from playprobe.cli.main import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def commands(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    lines = re.findall(r"^playprobe (.*)", blocks.replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_commands_parse_and_their_examples_exist(page):
    for name, *arguments in commands(page):
        cli.get_command(click.Context(cli), name).make_context(name, [*arguments])
        for path in re.findall(r"examples/[\w./-]+", " ".join(arguments)):
            assert (ROOT / path).exists(), path


def test_the_readme_leads_to_every_page():
    assert {*re.findall(r"docs/([\w-]+\.md)", PAGES[0].read_text())} == {p.name for p in PAGES[1:]}
