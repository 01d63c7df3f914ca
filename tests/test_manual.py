"""Every example in the manual runs as it is written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from docroute.cli.main import app
from mailroom import INBOX, fresh
from manual import PAGES, blocks
from scenes import (
    ALDER_SCAN,
    KESTREL,
    KESTREL_SCAN,
    LOGOS,
    ROOT,
    SCANS,
    headed,
    letter,
    logo,
    saved,
)

# Installing and benchmarks; then commands that need a server or labelled pages, tested with those.
ELSEWHERE = re.compile(r"^(make|pipx?|dask) |--scheduler|--classes| train |paperless|^ocrmypdf")
SHELL = [
    pytest.param(lines, id=f"{page} {number}")
    for page in PAGES
    if page not in ("README.md", "benchmarks.md")
    for number, block in enumerate(blocks(page, "sh"), 1)
    if (lines := [line for line in block.splitlines() if not ELSEWHERE.search(line)])
]


def furnish(home):
    """The files that the examples name."""
    pages = [headed(KESTREL), letter((logo(KESTREL), 90, 65))]
    invoice, mark = saved(pages, "PDF", resolution=150), saved(logo(KESTREL), "PNG")
    files = {
        "invoice.pdf acme-invoice.pdf": invoice,
        "logo.png acme-logo.png one-logo.png": mark,
        "another-logo.png": saved(logo(KESTREL, 240), "PNG"),
        "scan.pdf scans/a.pdf old-scans/a.pdf": KESTREL_SCAN.read_bytes(),
        "archive/a.pdf sorted/acme/a.pdf": KESTREL_SCAN.read_bytes(),
        "archive/b.tif sorted/acme/b.tif": (SCANS / "doc_00231.tif").read_bytes(),
        "archive/c.tif": ALDER_SCAN.read_bytes(),
        "archive/d.tif": fresh(ALDER_SCAN),
    }
    for names, content in files.items():
        for path in (home / name for name in names.split()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def carry_out(line, room, user):
    if re.match("docroute (watch|serve)", line):
        room.drop("scan.pdf", fresh(KESTREL_SCAN))
        words = line.split()[1:] + ["--port", "0"] * ("serve" in line)
        with room.running("docroute: watching", *words):
            return room.logs("scan.pdf ->")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"HOME": str(user), "PATH": path}
    done = subprocess.run(
        line, shell=True, cwd=room.home, env=variables, input="", capture_output=True, text=True
    )
    is_unwatched = line.startswith("docroute status") and "no watcher" in done.stdout
    return pytest.fail(f"{line}\n{done}") if done.returncode != is_unwatched else None


@pytest.mark.long
def test_the_readme_from_top_to_bottom(room, tmp_path):
    furnish(user := tmp_path / "user")
    room.home = user
    for block in blocks("README.md", "sh"):
        for line in (line for line in block.splitlines() if not ELSEWHERE.search(line)):
            if line.startswith("cd "):
                furnish(user / line[3:])
                room.home = user / line[3:]
                rules = room / "docroute.toml"
                rules.write_text(rules.read_text().replace("seconds = 10", "seconds = 0.2"))
            else:
                carry_out(line, room, user)
    assert "scan.pdf" in room.files("review/undone")


@pytest.mark.long
@pytest.mark.parametrize("lines", SHELL)
def test_the_commands_of_the_manual(room, lines):
    furnish(room.home)
    shutil.rmtree(room / "logos")
    (room / "logos").mkdir()
    if not re.search("discover|learn", lines[0]):
        shutil.copytree(LOGOS / KESTREL, room / "logos/acme")
    room.rules(f'{INBOX}[[rule]]\nto = "departments/accounts"\n')
    if re.search("undo|history|review|backup", lines[0]):
        room.drop("scan.pdf", fresh(KESTREL_SCAN)), room.drop("more.pdf", fresh(KESTREL_SCAN))
        room.drop("stranger.tif"), room.once()
    if lines[0].startswith("docroute restore"):
        room.run("backup", "mailroom.tar")
    for line in lines:
        carry_out(line, room, room.home)


@pytest.mark.parametrize("page", ["README.md", "python.md"])
def test_the_python_of_the_manual(room, monkeypatch, capsys, page):
    monkeypatch.chdir(room.home)
    shutil.copy(KESTREL_SCAN, "scan.pdf")
    exec("\n".join(blocks(page, "python")), {})
    assert KESTREL in capsys.readouterr().out


def test_every_command_has_an_example_in_its_help():
    commands = [*typer.main.get_command(app).commands.values()]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        assert "Example: docroute " in command.help, command.name


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    source = ROOT / (page if page == "README.md" else f"docs/{page}")
    for name, heading in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", source.read_text()):
        target = source.parent / name if name else source
        assert target.exists(), name
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], name
