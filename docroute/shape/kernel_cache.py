"""Numba's machine code on disk. A missing, damaged or unwritable cache costs only compile time.

Numba's own cache raises in those cases, and checks only the source file of the kernel itself,
although the machine code includes the kernels and constants that this file imports.
"""

import hashlib
import inspect
import logging
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime.nrt import rtsys
from numba.core.serialize import dumps

from docroute.presence import is_file

PACKAGE_DIRECTORY = Path(__file__).parent.parent
_IMPORTED_MODULE = re.compile(rb"(?:from|import) docroute((?:\.\w+)*)")
_CHECKSUM_BYTES = hashlib.sha256().digest_size

log = logging.getLogger("docroute")


class KernelCache(NullCache):
    """The cache of one function: a file for each signature, CPU and Python version.

    A file starts with a checksum over its payload and the sources, so one comparison rejects both
    a damaged file and a stale one.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._source_digest = _hash_sources(Path(inspect.getfile(function)))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Return the compiled function for the signature `sig`, or None if it must be compiled."""
        # Machine code needs only the runtime. Setting up the whole compiler takes 0.3 s.
        rtsys.initialize(target_context)
        name = self._get_file_name(sig, target_context.codegen())
        for directory in _list_cache_directories():
            with suppress(OSError):
                content = (directory / name).read_bytes()
                checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
                if checksum == self._compute_checksum(payload):
                    return CompileResult._rebuild(target_context, *pickle.loads(payload))  # type: ignore[no-untyped-call]
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        """Store the compile result `cres` in the first cache directory that is writable."""
        if cres.library.has_dynamic_globals:  # It holds addresses of this process.
            return
        name, payload = self._get_file_name(sig, cres.codegen), dumps(cres._reduce())  # type: ignore[no-untyped-call]
        for directory in _list_cache_directories():
            with suppress(OSError):
                _write_atomically(directory / name, self._compute_checksum(payload) + payload)
                return
        _warn_unwritable_once()

    def _get_file_name(self, signature: Any, codegen: Any) -> str:
        variant = (signature, codegen.magic_tuple(), sys.implementation.cache_tag)
        return f"{self._name}-{hashlib.sha256(repr(variant).encode()).hexdigest()[:24]}.kernel"

    def _compute_checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(self._source_digest + payload).digest()


@cache
def _hash_sources(source_file: Path) -> bytes:
    """Return a digest of `source_file`, its transitive docroute imports and the compiler."""
    found, pending = {source_file}, [source_file]
    while pending:
        imported = _read_source(pending.pop())[1] - found
        found |= imported
        pending += imported
    versions = f"{numba.__version__} {np.__version__}".encode()
    return hashlib.sha256(versions + b"".join(_read_source(p)[0] for p in sorted(found))).digest()


@cache
def _read_source(source_file: Path) -> tuple[bytes, frozenset[Path]]:
    """Return the file's digest and the files that it imports; for a package, all of its files."""
    source, imported = source_file.read_bytes(), set()
    for module in _IMPORTED_MODULE.findall(source):
        path = PACKAGE_DIRECTORY.joinpath(*module.decode().split("."))
        module_file = path.with_name(f"{path.name}.py")
        imported |= {module_file} if is_file(module_file) else set(path.rglob("*.py"))
    return hashlib.sha256(source).digest(), frozenset(imported)


@cache
def _list_cache_directories() -> tuple[Path, ...]:
    """Return the directories to use, in order of preference."""
    installation = f"docroute-{hashlib.sha256(os.fsencode(PACKAGE_DIRECTORY)).hexdigest()[:16]}"
    configured = os.environ.get("NUMBA_CACHE_DIR")
    first = Path(configured, installation) if configured else PACKAGE_DIRECTORY / "__pycache__"
    try:
        return first, platformdirs.user_cache_path("numba") / installation
    except RuntimeError:  # The user has no home directory, as is common in a container.
        return (first,)


def _write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        temporary_path.write_bytes(content)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


@cache
def _warn_unwritable_once() -> None:
    log.warning(
        "cannot store compiled code in %s, so every start compiles again; "
        "set NUMBA_CACHE_DIR to a writable directory",
        " or ".join(map(str, _list_cache_directories())),
    )
