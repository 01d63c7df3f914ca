"""Real file systems that behave as shares do."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

import psutil
import pytest
import smbclient

from mailroom import wait_until


def need_root_and(*programs):
    if not hasattr(os, "geteuid") or os.geteuid() != 0 or not all(map(shutil.which, programs)):
        pytest.skip(f"needs root and {', '.join(programs)}")


@contextmanager
def _mounted(point, *command):
    need_root_and(command[0])
    point.mkdir(parents=True, exist_ok=True)
    if subprocess.run([*command, point], stdout=subprocess.DEVNULL).returncode:
        pytest.skip(f"this machine does not let {command[0]} mount anything")
    try:
        yield point
    finally:
        subprocess.run(["umount", "--lazy", point], check=True)


def small_disk(point, size="4m"):
    return _mounted(point, "mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs")


def share(point, server, *options):
    """A view of the folder `server`. What is written there directly causes no event here."""
    server.mkdir(exist_ok=True)
    return _mounted(point, "bindfs", "-o", "attr_timeout=0,entry_timeout=0", *options, server)


@contextmanager
def suspend_share(point):
    """Stop the process that serves the `share` at `point`, so that every request to it hangs."""
    commands = psutil.process_iter(["cmdline"])
    (server,) = [each for each in commands if (each.info["cmdline"] or [])[-1:] == [str(point)]]
    server.suspend()
    try:
        yield
    finally:
        server.resume()


@contextmanager
def run_samba(directory, work_directory):
    """Serve `directory` over SMB on loopback, and yield a function that creates a file in it."""
    need_root_and("smbd")
    work_directory.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    roles = ["lock directory", "state directory", "cache directory", "pid directory", "private dir"]
    settings = [f"{role} = {work_directory}" for role in [*roles, "ncalrpc dir"]]
    settings += ["interfaces = 127.0.0.1", "bind interfaces only = yes", f"smb ports = {port}"]
    settings += ["disable netbios = yes", "load printers = no", "map to guest = Bad User"]
    settings += [f"log file = {work_directory}/log", "[scans]", f"path = {directory}"]
    settings += ["guest ok = yes", "read only = no", "force user = root"]
    (config := work_directory / "smb.conf").write_text("\n".join(["[global]", *settings]))
    session = {"port": port, "username": "scanner", "password": "guest", "connection_cache": {}}

    def is_listening():
        with socket.socket() as connection:
            return connection.connect_ex(("127.0.0.1", port)) == 0

    def create_file(name):
        return smbclient.open_file(
            f"//127.0.0.1/scans/{name}", "wb", 0, share_access="rwd", **session
        )

    command = ["smbd", "--foreground", "--no-process-group", "--configfile", config]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as server:
        try:
            wait_until(is_listening)
            smbclient.ClientConfig(require_secure_negotiate=False)
            smbclient.register_session("127.0.0.1", require_signing=False, **session)
            yield create_file
            smbclient.reset_connection_cache(connection_cache=session["connection_cache"])
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@contextmanager
def windows_disk(point):
    """exFAT, which ignores letter case and has no hard links or permissions."""
    need_root_and("mkfs.exfat", "losetup", "mount.exfat-fuse")
    image = point.with_suffix(".img")
    with image.open("wb") as file:
        file.truncate(16 << 20)
    subprocess.run(["mkfs.exfat", image], check=True, capture_output=True)
    device = subprocess.check_output(["losetup", "--find", "--show", image], text=True).strip()
    try:
        with _mounted(point, "mount.exfat-fuse", device):
            yield point
    finally:
        subprocess.run(["losetup", "--detach", device], check=True)


def bound_by_permissions():
    """A command that runs another without root's right to read and write anything."""
    if os.geteuid() != 0:
        return []
    need_root_and("setpriv")
    return ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"]
