"""Metadata files that a scanner writes beside a scan, such as `scan.xml` or `scan.pdf.metadata`."""

import os

METADATA_SUFFIXES = (".xml", ".xst", ".metadata")


def is_metadata_name(name: str) -> bool:
    """Return whether the file `name` has a metadata suffix, in any letter case."""
    return name.lower().endswith(METADATA_SUFFIXES)


def list_pairing_keys(document_path: str) -> tuple[str, ...]:
    """Return `document_path` without and with its extension: the stems of its metadata files."""
    return tuple(dict.fromkeys([os.path.splitext(document_path)[0], document_path]))  # noqa: PTH122


def get_pairing_key(metadata_path: str) -> str:
    """Return the value that `list_pairing_keys` gives for the document of `metadata_path`."""
    return os.path.splitext(metadata_path)[0]  # noqa: PTH122


def list_metadata_paths(document_path: str) -> list[str]:
    """Return the paths at which metadata files of `document_path` may exist."""
    if is_metadata_name(document_path):
        return []
    return [
        key + spelling
        for key in list_pairing_keys(document_path)
        for suffix in METADATA_SUFFIXES
        for spelling in (suffix, suffix.upper(), suffix.title())
    ]
