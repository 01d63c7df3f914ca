"""A list that is too long for memory."""

import pickle
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile


class Spool[Item]:
    """Filled first, and then read as often as needed, until `stack` closes."""

    def __init__(self, stack: ExitStack) -> None:
        self._file, self._count = stack.enter_context(TemporaryFile()), 0  # noqa: SIM115

    def append(self, item: Item) -> None:
        pickle.dump(item, self._file)
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))
