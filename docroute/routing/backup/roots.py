"""The directory that each root of a backup stands for, according to a rule file."""

from pathlib import Path

from docroute.errors import WorkspaceError
from docroute.presence import exists
from docroute.routing.backup.manifest import WORKSPACE_ROOT, Manifest
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.templates import fixed_part

_SHAREABLE_ROOTS = (WORKSPACE_ROOT, "logos", "model")


def map_roots(file: RuleFile, state_directory: Path) -> dict[str, Path]:
    """Return each root's directory. Sources of deliveries come before their targets."""
    rules = file.rules
    roots = {WORKSPACE_ROOT: file.home, "state": state_directory, "logos": rules.logos}
    roots |= {"model": rules.model} if rules.model else {}
    roots |= {f"inbox-{n}": inbox.path for n, inbox in enumerate(rules.inbox, start=1)}
    reviews = [inbox.review for inbox in rules.inbox] or [file.review(None)]
    roots |= {f"review-{n}": review for n, review in enumerate(reviews, start=1)}
    return roots | {"outbox": rules.outbox}


def list_departments(file: RuleFile) -> set[Path]:
    """Return the directories that the rules name, up to the first template field."""
    templates = {template for rule in file.rules.rule for template in rule.folders}
    return {file.folder(path) for path in {*map(fixed_part, templates)}}


def require_matching_roots(manifest: Manifest, file: RuleFile, roots: dict[str, Path]) -> None:
    """Raise `WorkspaceError` if `file` would give one inbox's documents to another, or to none."""
    old_workspace = Path(manifest.rule_file).parent
    for root in sorted(
        {member.root.replace("unfinished", "review") for member in manifest.members}
    ):
        path = Path(manifest.roots.get(root, root))
        if path.is_relative_to(old_workspace):
            path = file.home / path.relative_to(old_workspace)
        if root not in roots or (roots[root] != path and "-" in root and path in roots.values()):
            raise WorkspaceError(
                f"{file.path} does not have {file.shown(path)} as {root}, as the backup does; "
                "list the same inboxes in the same order, and the same model, or use --replace"
            )


def require_separate_workspace(manifest: Manifest, file: RuleFile, roots: dict[str, Path]) -> None:
    """Raise `WorkspaceError` if `file` would move files of the original, and that still exists."""
    original = Path(manifest.rule_file)
    if not exists(original) or original == file.home / file.path.name:
        return
    unused = () if file.rules.destinations else ("outbox",)
    paths = {path for root, path in roots.items() if root not in (*_SHAREABLE_ROOTS, *unused)}
    original_paths = {Path(path) for path in manifest.roots.values()}
    is_nested = original.parent in file.home.parents
    for path in sorted(paths | list_departments(file)):
        is_own = is_nested and path.is_relative_to(file.home)
        is_in_original = path.is_relative_to(original.parent) and not is_own
        if is_in_original or (path in paths and path in original_paths):
            raise WorkspaceError(
                f"{path} belongs to the workspace of {original}, which still exists; rename that "
                f"rule file, or write one with other paths as {file.path} and use --keep"
            )
