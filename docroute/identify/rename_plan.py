"""The file moves of `logos rename`, and the journal file that makes them resumable."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from docroute.errors import LogoError
from docroute.identify.folder import LogoFile, logo_files
from docroute.identify.senders import files_of, find_directory, find_files_with_notes
from docroute.names import OWN_PREFIX, folded, numbered
from docroute.presence import is_folder, is_taken

JOURNAL_NAME = f"{OWN_PREFIX}rename.json"


@dataclass(frozen=True)
class RenamePlan:
    """Paths in `moves` and `references` are relative to the logos directory."""

    name: str
    """The sender or reference as it was given on the command line."""
    old: str
    new: str
    is_whole_sender: bool
    is_merge: bool
    moves: dict[str, str]
    references: dict[str, str]
    """The new name of each reference, even where `moves` renames their whole directory."""
    rule_files: tuple[str, ...] = ()

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def map_reference(self, reference: str) -> str:
        """Return the name of `reference` after the rename, even if its file no longer exists."""
        directory, separator, rest = reference.partition("/")
        is_affected = self.is_whole_sender and separator and folded(directory) == folded(self.old)
        return self.references.get(reference, f"{self.new}/{rest}" if is_affected else reference)


def read_pending_rename(logos: Path) -> RenamePlan | None:
    """Return the plan of a rename that is running or was interrupted."""
    path = logos / JOURNAL_NAME
    try:
        plan = RenamePlan(**json.loads(path.read_bytes()))
    except FileNotFoundError, NotADirectoryError:
        return None
    except (ValueError, TypeError) as error:
        raise LogoError(f"{path} is damaged; delete it and run `docroute rules check`") from error
    return replace(plan, rule_files=tuple(plan.rule_files))


def plan_rename(logos: Path, name: str, new: str) -> RenamePlan:
    """Plan to move the sender or reference `name` to the sender `new`. Changes nothing."""
    references, all_files = files_of(logos, name), logo_files(logos)
    old = references[0].sender
    is_whole = len(references) == sum(folded(file.sender) == folded(old) for file in all_files)
    is_respelling = folded(old) == folded(new)
    enrolled = next((file.sender for file in all_files if folded(file.sender) == folded(new)), None)
    directory = find_directory(logos, new)
    if enrolled and not is_respelling:
        new = directory.name if directory else enrolled
    if is_taken(logos / new) and not is_folder(logos / new):
        raise LogoError(f"{logos / new} is not a directory; choose another name")
    top_levels = {file.name.partition("/")[0] for file in references}
    has_one_directory = len(top_levels) == 1 and "/" in references[0].name
    if is_whole and has_one_directory and (is_respelling or not directory):
        moves = {top_levels.pop(): new}
        names = {file.name: f"{new}/{file.name.partition('/')[2]}" for file in references}
    else:
        target = directory.name if directory else new
        moves = names = _allocate_names(logos, find_files_with_notes(logos, name), target)
    is_merge = bool(enrolled) and not is_respelling
    return RenamePlan(name, old, new, is_whole, is_merge, moves, names)


def _allocate_names(logos: Path, files: list[LogoFile], directory: str) -> dict[str, str]:
    names: dict[str, str] = {}
    allocated: set[str] = set()
    for file in files:
        if not file.name.startswith(f"{directory}/"):
            options = (f"{directory}/{stem}{file.path.suffix}" for stem in numbered(file.path.stem))
            names[file.name] = next(
                name
                for name in options
                if not (folded(name) in allocated or is_taken(logos / name))
            )
            allocated.add(folded(names[file.name]))
    return names
