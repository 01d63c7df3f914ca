"""What a worker can be set to do. The parent names a task; only the worker imports its code."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

lazy from docroute.detect.cropper import Cropper
lazy from docroute.detect.detector import Detector
lazy from docroute.detect.examiner import Reader
lazy from docroute.explanations import Explanation
lazy from docroute.identify.describing import LogoDescriber, PageDescriber
lazy from docroute.identify.explainer import Explainer
lazy from docroute.identify.identifier import Identifier
lazy from docroute.identify.library import Library, library_of_one, library_or_none, load_library
lazy from docroute.identify.verifier import Verifier
lazy from docroute.marks import Detection, Place
lazy from docroute.progress import Progress
lazy from docroute.results import Result
lazy from docroute.settings import Settings

type Task[Answer] = Callable[[], Reader[Answer]]
"""One of the functions below with its arguments bound, so that it can be pickled."""
type Errand[Answer] = Callable[[Any, str, Progress | None], Answer | Result | Progress]
"""Another job for a worker's examiner. It is called with that, a path, and its own progress."""


def identifier(logos: Path, settings: Settings, may_be_empty: bool = False) -> Reader[Result]:
    return Identifier(logos, settings, library_or_none if may_be_empty else load_library)


def run_with_all_patterns[Answer](
    errand: Errand[Answer], identifier: Identifier, path: str, progress: Progress | None
) -> Answer | Result | Progress:
    """Run `errand` with a copy of `identifier` that evaluates the pattern of every rule."""
    return errand(identifier.using(reports_all_patterns=True), path, progress)


def identifier_with(library: Library, settings: Settings) -> Reader[Result]:
    return Identifier(Path(), settings, lambda *_: library)


def cropper(settings: Settings, places: dict[str, list[Place]]) -> Reader[list[bytes]]:
    return Cropper(settings, places)


def spotter(picture: Path, settings: Settings) -> Reader[Result]:
    return Identifier(picture, settings, library_of_one)


def detector(settings: Settings, least: float, with_crops: bool) -> Reader[Detection]:
    return Detector(settings, least, with_crops)


def explainer(logos: Path, settings: Settings) -> Reader[Explanation]:
    return Explainer(Identifier(logos, settings))


def verifier(
    logos: Path, sender: str | None, settings: Settings, changes: dict[str, Any]
) -> Reader[Explanation]:
    """With no `sender`, `logos` is one picture. `changes` are to fields of the model's `Method`."""
    if sender is None:
        return Verifier(Identifier(logos, settings, library_of_one), logos.name, **changes)
    return Verifier(Identifier(logos, settings), sender, **changes)


def cataloguer(settings: Settings, of_logos: bool) -> Reader[bytes]:
    return LogoDescriber(settings) if of_logos else PageDescriber(settings)
