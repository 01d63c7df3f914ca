"""The examples in the manual."""

import re
import shlex

from scenes import ROOT

PAGES = ["README.md", *sorted(path.name for path in (ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    text = (ROOT / page if page == "README.md" else ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(page, containing):
    """The words of each such line, less the program's name."""
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if containing in line]
