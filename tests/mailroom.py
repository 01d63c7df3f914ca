"""A workspace with the sample logos, and the real commands running in it."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

from scenes import ALDER_SCAN, DOCROUTE, LOGOS, files_in, run, variant

INBOX = '[[inbox]]\npath = "inbox"\nsettle_seconds = 0.4\ngrace_seconds = 2\n'
BY_SENDER = '[[rule]]\nto = "out/{sender}"\n'

_numbers = itertools.count()


def fresh(scan=ALDER_SCAN):
    """A scan whose bytes no other has."""
    return variant(scan, next(_numbers))


def wait_until(condition, explain=lambda: ""):
    """A condition that runs a command is not tried all the time."""
    deadline = time.monotonic() + 90
    while (tried := time.monotonic()) < deadline:
        if found := condition():
            return found
        time.sleep(0.02 + min(time.monotonic() - tried, 1))
    raise AssertionError(f"it never happened\n{explain()}")


class Mailroom:
    """`mailroom / "inbox"` is a path in it."""

    def __init__(self, home):
        self.home = home
        shutil.copytree(LOGOS, home / "logos")
        (home / "inbox").mkdir()
        self.rules(INBOX + BY_SENDER)

    def __truediv__(self, name):
        return self.home / name

    def rules(self, text):
        (self / "docroute.toml").write_text(f"version = 1\n{text}")

    def drop(self, name, content=None, folder="inbox"):
        path, content = self / folder / name, fresh() if content is None else content
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return content

    def files(self, folder):
        return files_in(self / folder)

    def count_files(self, directory):
        """Opens no file, so that a running watcher may rename one meanwhile."""
        return sum(len(names) for _, _, names in (self / directory).walk())

    def run(self, *arguments, status=0):
        done = run(*arguments, cwd=self.home)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done
        return done

    def rows(self, *arguments, status=0):
        output = self.run(*arguments, "--format", "jsonl", status=status).stdout
        return [json.loads(line) for line in output.splitlines()]

    def once(self, status=0):
        return self.run("watch", "--once", "--jobs", "1", status=status)

    @property
    def log(self):
        return (self / "log").read_text()

    def until(self, condition):
        return wait_until(condition, lambda: self.log)

    def logs(self, text):
        self.until(lambda: text in self.log)

    def arrives(self, name):
        """The bytes of a file, once the watcher has finished delivering it."""
        self.until(lambda: f" {name}  (" in self.log or f" {name}, " in self.log)
        return (self / name).read_bytes()

    def is_unwell(self, cause):
        """Wait until `status` fails, and names the cause."""
        self.until(lambda: cause in run("status", cwd=self.home).stdout)
        self.run("status", status=1)

    def is_well(self):
        self.until(lambda: run("status", cwd=self.home).returncode == 0)

    def start(self, *before, jobs=1):
        return self._start([*before, *DOCROUTE, "watch", "--jobs", str(jobs)])

    def watching(self, *before, jobs=1):
        """`before` is a command that runs the watcher."""
        return self._kept(self.start(*before, jobs=jobs), "docroute: watching")

    def running(self, ready, *arguments):
        return self._kept(self._start([*DOCROUTE, *arguments]), ready)

    def _start(self, command):
        with (self / "log").open("w") as log:
            return subprocess.Popen(
                command, cwd=self.home, stdout=log, stderr=log, start_new_session=True
            )

    @contextmanager
    def _kept(self, process, ready):
        try:
            self.until(lambda: ready in self.log or process.poll() is not None)
            assert process.poll() is None, self.log
            yield process
            process.send_signal(signal.SIGTERM)
            assert process.wait(30) == 0
            assert "Traceback" not in self.log
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
