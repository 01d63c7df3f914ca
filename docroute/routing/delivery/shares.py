"""Telling that a share is not mounted, so that nothing is put on the bare mount point."""

import os
from pathlib import Path

from docroute.errors import DeliveryError
from docroute.presence import exists
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.mounts import Mounts, is_network, planned_mount_points

LOCAL_MARKER = ".docroute-local"


class Shares:
    """The mounts at one moment, against those that are planned or have been used before."""

    def __init__(self, ledger: Ledger) -> None:
        database = ledger.database
        self._database, self._home = database, ledger.home
        self.mounts = Mounts()
        rows = database.rows("SELECT * FROM mounts")
        self._used = {database.absolute(row["point"]): row["kind"] for row in rows}
        self._expected = planned_mount_points() | self._used.keys()
        self._present: set[Path] = set()

    def absence(self, folder: Path) -> str | None:
        """Why a folder cannot be reached, if it is on a share that is not mounted."""
        mounted = self.mounts.above(folder)
        for point in (folder, *folder.parents):
            if point not in self._expected or point in self._database.path.parents:
                continue
            kind = mounted.get(point)
            # In a container, a share that the host has lost is still a mount, but a local one.
            has_turned_local = is_network(self._used.get(point, "")) and not _is_remote(kind)
            if (kind is None or has_turned_local) and not exists(point / LOCAL_MARKER):
                return (
                    f"{point} is not mounted; mount it, or if it is now a plain folder, "
                    f"make a file called {LOCAL_MARKER} in it"
                )
        return None

    def require(self, folder: Path) -> None:
        """Raises `DeliveryError` if its share is missing, and otherwise remembers the share."""
        if folder in self._present:
            return
        if absence := self.absence(folder):
            raise DeliveryError(absence)
        for point, kind in self.mounts.above(folder).items():
            if kind not in (self._used.get(point), "autofs"):
                self._database.run("REPLACE INTO mounts VALUES (?, ?)", point, kind)
                self._used[point] = kind
        self._present.add(folder)

    def require_base(self, base: Path) -> None:
        """A share never seen before gives itself away as an empty folder on the system's disk."""
        if base.is_relative_to(self._home) or exists(base):
            return
        above = next((folder for folder in base.parents if exists(folder)), None)
        is_on_system_disk = above and above.stat().st_dev == Path(base.anchor).stat().st_dev
        if above and is_on_system_disk and not os.path.ismount(above) and not any(above.iterdir()):
            raise DeliveryError(
                f"{above} is empty, like a share that is not mounted; mount it, or make {base}"
            )


def _is_remote(kind: str | None) -> bool:
    return kind == "autofs" or is_network(kind or "")
