import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from docroute.errors import RuleFileError
from docroute.routing.rules.file import read_rule_file
from mailroom import INBOX
from manual import blocks
from scenes import ALDER, run

DMS = '[destinations.dms]\ntype = "paperless"\nurl = "http://127.0.0.1:1"\n'
HOOK = '[destinations.hook]\ntype = "webhook"\nsecret_env = "S"\n'


def test_the_manuals_package_installs_and_delivers(room, tmp_path, monkeypatch):
    *_, project, rules = blocks("destinations.md", "toml")
    (package := tmp_path / "package").mkdir()
    (package / "pyproject.toml").write_text(project)
    (package / "docroute_vault.py").write_text(blocks("destinations.md", "python")[-1])
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
    ]
    subprocess.run([*pip, "--target", tmp_path / "site", package], check=True, capture_output=True)
    room.rules(INBOX + rules)
    assert "there is no type 'vault'" in room.once(status=2).stderr

    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=":")
    scan = room.drop("a.tif")
    assert "unable to open database file" in room.once(status=1).stderr
    assert room.files("outbox") == {"a.tif": scan}
    (room / "vault").mkdir()
    assert run("watch", "--once", "--config", room / "docroute.toml", cwd=package).returncode == 0
    with closing(sqlite3.connect(room / "vault/post.sqlite3")) as vault:
        rows = vault.execute("SELECT shelf, name, content FROM documents").fetchall()
    assert (rows, room.files("outbox")) == ([(f"suppliers/{ALDER}", "a.tif", scan)], {})


@pytest.mark.parametrize(
    ("method", "status", "cause", "kept_in"),
    [
        ("async def deliver", 2, "needs a method `deliver`", "inbox"),
        ("def delivr", 2, "needs a method `deliver`", "inbox"),
        ("def deliver", 1, "it gave None and no receipt", "outbox"),
    ],
)
def test_a_destination_that_stores_nothing_loses_nothing(
    room, tmp_path, monkeypatch, method, status, cause, kept_in
):
    (about := tmp_path / "idle-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: idle\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[docroute.destinations]\nidle = idle:Idle\n")
    (tmp_path / "idle.py").write_text(
        "from docroute.destinations import Destination\n"
        f"class Idle(Destination):\n  stores = True\n  {method}(self, parcel): pass\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    room.rules(f'{INBOX}[destinations.idle]\ntype = "idle"\n[[rule]]\nsend_to = "idle"\n')
    scan = room.drop("a.tif")
    assert cause in room.once(status=status).stderr
    assert room.files(kept_in) == {"a.tif": scan}


def test_rules_check_names_an_unset_secret_and_a_folder_named_as_a_destination(room, monkeypatch):
    monkeypatch.delenv("DOCROUTE_PAPERLESS_TOKEN", raising=False)
    room.rules(f'{DMS}[[rule]]\nto = "dms"\n')
    done = room.run("rules", "check", status=1)
    assert 'did you mean send_to = "dms"?' in done.stdout
    assert "DOCROUTE_PAPERLESS_TOKEN is not set" in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DMS + 'token = "hunter2"', "destinations, dms, token: there is no such key; did you mean"),
        (DMS + 'token_env = "hunter2"', "it should name an environment variable"),
        (DMS.replace("//", "//me:hunter2@"), "no user name or password"),
        (DMS.replace("http://", ""), "starts with http://"),
        (DMS.replace('"paperless"', '"Paperless"'), "the installed ones are paperless, webhook"),
        (DMS + 'tags = ["{sendr}"]', "did you mean {sender}"),
        (DMS + '[[rule]]\nsend_to = "dm"', "there is no [destinations.dm]; did you mean 'dms'"),
        (DMS + '[[rule]]\nsend_to = {destination = "dms", tag = "a"}', "did you mean 'tags'"),
        (DMS + '[[rule]]\nsend_to = ["dms", "dms"]', "twice"),
        (DMS + '[[rule]]\nto = "outbox/x"', "inside the outbox"),
        ('outbox = "inbox/x"\n' + INBOX + DMS, "is in an inbox"),
        (HOOK, "destinations, hook: give either `url` or `url_env`"),
        (HOOK + 'url_env = "U"\n[[rule]]\nsend_to = "hook"', "hook does not store documents"),
    ],
)
def test_a_mistake_is_named_and_a_secret_is_not_repeated(tmp_path, text, cause):
    (tmp_path / "rules.toml").write_text(f"version = 1\n{text}")
    with pytest.raises(RuleFileError) as caught:
        read_rule_file(tmp_path / "rules.toml")
    assert cause in str(caught.value) and "hunter2" not in str(caught.value)
