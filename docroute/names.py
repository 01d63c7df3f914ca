"""How names are compared and numbered, and which files are nobody's document."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import count
from pathlib import PurePath

lazy from rapidfuzz import fuzz, process

REASON_SUFFIX = ".reason.txt"
OWN_PREFIX = ".docroute-"  # of the hidden files that a delivery makes on its way
CLAIM_SUFFIX = ".taken"
_SYSTEM_NAMES = frozenset(
    {"thumbs.db", "desktop.ini", "@eadir", "#recycle", "#snapshot", "$recycle.bin", "lost+found"}
    | {"system volume information", "@recycle", "@recently-snapshot"}
)
_UNFINISHED_SUFFIXES = (".tmp", ".part", ".partial", ".filepart", ".crdownload", "~")
_WILDCARDS = re.compile(r"[*?]|\[.*]|\[", re.DOTALL)


def folded(name: str) -> str:
    """The form in which two names are equal whatever their letter case or Unicode form."""
    return unicodedata.normalize("NFC", name.casefold())


def fits(name: str, pattern: str) -> bool:
    """Whether a name is this one or fits this glob, in any letter case or Unicode form."""
    return _match_glob(folded(name), folded(pattern))


def is_glob(name: str) -> bool:
    return "*" in name or "?" in name or "[" in name


def _match_glob(name: str, glob: str) -> bool:
    """A glob whose only wildcard is `*` is not compiled, which would cost more than matching."""
    if "?" in glob or "[" in glob:
        return name == glob or fnmatchcase(name, glob)
    if "*" not in glob:
        return name == glob
    prefix, *infixes, suffix = glob.split("*")
    if not name.startswith(prefix):
        return False
    rest = name.removeprefix(prefix)
    for infix in filter(None, infixes):
        _, separator, rest = rest.partition(infix)
        if not separator:
            return False
    return rest.endswith(suffix)


class GlobIndex:
    """Finds which of many names and globs a name `fits`, without trying each."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._folded = {pattern: folded(pattern) for pattern in patterns}
        self._literals: dict[str, list[str]] = {}
        substrings: dict[str, list[str]] = {}
        for pattern, text in self._folded.items():
            if is_glob(text):
                substrings[pattern] = [*filter(None, _WILDCARDS.split(text))] or [""]
            else:
                self._literals.setdefault(text, []).append(pattern)
        # Each glob is stored under its rarest literal substring, which every match must contain.
        counts = Counter(part for parts in substrings.values() for part in parts)
        self._globs: dict[str, list[str]] = {}
        for pattern, parts in substrings.items():
            self._globs.setdefault(min(parts, key=counts.__getitem__), []).append(pattern)
        self._key_lengths = {len(key) for key in self._globs}

    def find_matches(self, name: str) -> list[str]:
        """Return the patterns that match `name`, with literal names first."""
        name = folded(name)
        keys = {
            name[start : start + length]
            for length in self._key_lengths
            for start in range(len(name) - length + 1)
        }
        globs = (glob for key in sorted(keys & self._globs.keys()) for glob in self._globs[key])
        matches = (glob for glob in globs if _match_glob(name, self._folded[glob]))
        return [*self._literals.get(name, ()), *matches]

    def find_unmatched(self, names: Iterable[str]) -> list[str]:
        """Return the patterns that match none of `names`, in their original order."""
        matched = {pattern for name in names for pattern in self.find_matches(name)}
        return [pattern for pattern in self._folded if pattern not in matched]


class SpellingIndex:
    """Finds the choices that resemble a word. Similarity is from 0 to 1, and ignores case."""

    def __init__(self, choices: Iterable[str]) -> None:
        self._spellings = {folded(choice): choice for choice in choices}
        self._keys = list(self._spellings)

    def find_similar(self, word: str, min_similarity: float, limit: int) -> list[str]:
        """Return at most `limit` choices, the most similar first."""
        cutoff = 100 * min_similarity
        matches = process.extract(
            folded(word), self._keys, scorer=fuzz.ratio, score_cutoff=cutoff, limit=limit
        )
        return [self._spellings[key] for key, *_ in matches]

    def find_nearest(self, word: str, min_similarity: float = 0.6) -> str | None:
        return next(iter(self.find_similar(word, min_similarity, 1)), None)


def nearest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    """The choice that was most likely meant, if any is this much like the word."""
    return SpellingIndex(choices).find_nearest(word, likeness)


def is_inside(path: PurePath, folder: PurePath) -> bool:
    """Whether a path is the folder or lies in it, on a disk that minds letter case or not."""
    return _fold_directory(str(path)).startswith(_fold_directory(str(folder)))


@lru_cache(maxsize=256)
def _fold_directory(path: str) -> str:
    return folded(os.path.join(path, ""))  # noqa: PTH118


def shortened(path: str | PurePath, folder: PurePath) -> str:
    """A path as seen from `folder` when it lies inside it."""
    return str(path).removeprefix(os.path.join(folder, ""))  # noqa: PTH118


def numbered(stem: str) -> Iterator[str]:
    """The stem, then without end the stems to try when it is taken: `logo-2`, `logo-3`."""
    yield stem
    yield from (f"{stem}-{number}" for number in count(2))


def printable(text: str) -> str:
    """Text with its control characters written out, so that a name cannot steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def is_temporary_name(name: str) -> bool:
    return name.startswith("~") or name.lower().endswith(_UNFINISHED_SUFFIXES)


def is_litter(name: str) -> bool:
    return why_litter(name) is not None


def why_litter(name: str) -> str | None:
    """Why a file or folder of this name is nobody's document, if it is not."""
    lower = name.lower()
    if lower.startswith("."):
        return "it is hidden"
    if is_temporary_name(name):
        return "its name marks it as temporary"
    if lower.endswith(REASON_SUFFIX):
        return "it is a note on a document"
    return "it belongs to the system" if lower in _SYSTEM_NAMES else None
