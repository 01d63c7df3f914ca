"""Making a workspace: a rule file with its folders beside it."""

import shutil
from importlib.resources import files
from pathlib import Path

from docroute.errors import WorkspaceError
from docroute.presence import exists
from docroute.settings import RULE_FILE_NAME


def make_workspace(folder: Path, rules: str = "example.toml") -> Path:
    """Write the rule file and make `logos` and `inbox`. Returns the rule file."""
    path = folder / RULE_FILE_NAME
    if exists(path):
        raise WorkspaceError(f"{path} is already there; edit it, or choose another folder")
    for name in ("logos", "inbox"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(files("docroute._rules").joinpath(rules).read_bytes())
    return path


def make_demo(folder: Path) -> Path:
    """A new workspace with the sample logos enrolled and the sample scans in its inbox."""
    if exists(folder) and any(folder.iterdir()):
        raise WorkspaceError(f"{folder} is not empty; name a new folder for the demo")
    path, samples = make_workspace(folder, "demo.toml"), Path(str(files("docroute._samples")))
    for source, target in (("logos", "logos"), ("scans", "inbox")):
        for file in (samples / source).rglob("*.*"):
            copy = folder / target / file.relative_to(samples / source)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
    return path
