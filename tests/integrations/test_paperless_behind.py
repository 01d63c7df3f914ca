import os
import subprocess
import sys
from pathlib import Path

import pytest

from mailroom import fresh
from manual import commands
from paperless import CONSUMPTION_STARTED, DOCUMENT_ADDED, list_permissions
from scenes import (
    ALDER,
    ALDER_SCAN,
    BANK,
    KESTREL,
    KESTREL_SCAN,
    LOGOS,
    SCANS,
    SENDERS,
    STRANGER_SCAN,
)

pytestmark = pytest.mark.long


def consumed(task, scan, **variables):
    """Run the executable as paperless does. Version 2 adds arguments."""
    given = {
        "DOCUMENT_ID": str(task["result_data"]["document_id"]),
        "TASK_ID": task["task_id"],
        "DOCUMENT_SOURCE_PATH": str(scan),
        "DOCROUTE_LOGOS": str(LOGOS),
    }
    command = [Path(sys.executable).with_name("docroute-paperless"), given["DOCUMENT_ID"], "--x"]
    done = subprocess.run(
        command, env=os.environ | given | variables, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def correspondents(paperless):
    return [document[1] for document in paperless.documents()]


def test_the_logo_corrects_a_guess_but_not_a_choice_and_a_stranger_is_left_alone(paperless):
    other, scans = (
        paperless.create_guessed_correspondent("Other"),
        [ALDER_SCAN, KESTREL_SCAN, STRANGER_SCAN],
    )
    uploads = zip("abc", scans, [None, other, other], strict=True)
    tasks = paperless.store(*((n + scan.suffix, scan.read_bytes(), c) for n, scan, c in uploads))
    consumed(tasks[0], ALDER_SCAN, DOCUMENT_CORRESPONDENT="Other", DOCROUTE_PAPERLESS_KEEP="On")
    assert correspondents(paperless) == ["Other"] * 3
    for task, scan in zip(tasks, scans, strict=True):
        consumed(task, scan, DOCUMENT_CORRESPONDENT="Other")
    assert correspondents(paperless) == [ALDER, "Other", "Other"]


def store_scan(paperless, correspondent_id=None):
    return paperless.store(("a.tif", ALDER_SCAN.read_bytes(), correspondent_id))[0]


def create_script_token(paperless, task, permissions, is_staff):
    """Return the token of a new user who may change the document of `task`."""
    user_id, token = paperless.create_user(permissions, is_staff)
    paperless.grant_permissions(task["result_data"]["document_id"], user_id, "view", "change")
    return token


def expect_kept(paperless, task, expected_reason, **variables):
    output = consumed(task, ALDER_SCAN, **{"DOCUMENT_CORRESPONDENT": "Other"} | variables)
    assert correspondents(paperless) == ["Other"]
    assert expected_reason in output


def test_upload_choice_is_kept_when_the_task_is_hidden(paperless):
    task = store_scan(paperless, paperless.create_guessed_correspondent("Other"))
    token = create_script_token(paperless, task, list_permissions("Behind"), is_staff=False)
    expect_kept(paperless, task, "only a staff user's token", DOCROUTE_PAPERLESS_TOKEN=token)


@pytest.mark.parametrize("paperless", [9], indirect=True)
def test_upload_choice_is_kept_in_api_version_9(paperless):
    task = store_scan(paperless, paperless.create_guessed_correspondent("Other"))
    expect_kept(paperless, task, "API version 9")


@pytest.mark.parametrize("trigger_type", [CONSUMPTION_STARTED, DOCUMENT_ADDED])
def test_workflow_choice_is_kept(paperless, trigger_type):
    paperless.create_workflow(trigger_type, paperless.create_guessed_correspondent("Other"))
    expect_kept(paperless, store_scan(paperless), "the workflow 'Assign' assigns it")


def test_correspondent_is_kept_when_workflows_are_hidden(paperless):
    paperless.create_workflow(DOCUMENT_ADDED, paperless.create_guessed_correspondent("Other"))
    task, permissions = store_scan(paperless), list_permissions("Behind") - {"view_workflow"}
    token = create_script_token(paperless, task, permissions, is_staff=True)
    expect_kept(paperless, task, "permission view_workflow", DOCROUTE_PAPERLESS_TOKEN=token)


@pytest.mark.parametrize(
    ("name_at_consumption", "expected_reason"),
    [("None", "changed after the consumption"), ("Other", "matching does not suggest it")],
)
def test_manual_choice_is_kept(paperless, name_at_consumption, expected_reason):
    task, fields = (
        store_scan(paperless),
        {"correspondent": paperless.make("correspondents", "Other")},
    )
    paperless.patch(f"documents/{task['result_data']['document_id']}/", json=fields)
    expect_kept(paperless, task, expected_reason, DOCUMENT_CORRESPONDENT=name_at_consumption)


def test_documented_permissions_suffice_to_replace_a_guess(paperless):
    guessed_id = paperless.create_guessed_correspondent("Other")
    paperless.create_workflow(DOCUMENT_ADDED, guessed_id, enabled=False)
    task = store_scan(paperless)
    token = create_script_token(paperless, task, list_permissions("Behind"), is_staff=True)
    consumed(task, ALDER_SCAN, DOCUMENT_CORRESPONDENT="Other", DOCROUTE_PAPERLESS_TOKEN=token)
    assert correspondents(paperless) == [ALDER]


def test_new_version_leaves_the_document_unchanged(paperless):
    document_id = store_scan(paperless)["result_data"]["document_id"]
    task = paperless.add_version(document_id, "b.pdf", KESTREL_SCAN.read_bytes())
    assert "a new version of another document" in consumed(task, KESTREL_SCAN)
    assert correspondents(paperless) == [None]


@pytest.fixture
def backlog_ids(paperless, monkeypatch):
    """The ids of a view-only document and two editable ones, for a user of `backlog`."""
    user_id, token = paperless.create_user(list_permissions("Backlog"))
    monkeypatch.setenv("DOCROUTE_PAPERLESS_TOKEN", token)
    tasks = paperless.store(*((f"{name}.tif", fresh(), None) for name in "abc"))
    document_ids = [task["result_data"]["document_id"] for task in tasks]
    paperless.grant_permissions(document_ids[0], user_id, "view")
    for document_id in document_ids[1:]:
        paperless.grant_permissions(document_id, user_id, "view", "change")
    return document_ids


def test_view_only_document_does_not_abort_the_backlog(room, paperless, backlog_ids):
    rows = room.rows("paperless", "backlog", "--apply")
    assert [row["outcome"] for row in rows] == ["read-only", "set", "set"]
    assert correspondents(paperless) == [None, ALDER, ALDER]


@pytest.mark.parametrize(
    ("method", "status"), [("PATCH", 400), ("PATCH", 403), ("PATCH", 404), ("GET", 403)]
)
def test_rejected_request_fails_only_its_document(room, paperless, backlog_ids, method, status):
    def reject_second_document(request):
        is_rejected = request.command == method and f"/{backlog_ids[1]}/" in request.path
        return (status, {}) if is_rejected else None

    paperless.gate.fault = reject_second_document
    rows = room.rows("paperless", "backlog", "--apply", status=1)
    assert [row["outcome"] for row in rows] == ["read-only", "error", "set"]
    assert f"answered {status}" in rows[1]["message"]


@pytest.mark.parametrize("paperless", [9], indirect=True)
def test_no_fault_fails_the_consumption(paperless):
    (task,) = paperless.store(("a.tif", ALDER_SCAN.read_bytes(), None))
    for variables, cause in [
        ({"DOCROUTE_PAPERLESS_TOKEN": "wrong"}, "check the token"),
        ({"DOCROUTE_PAPERLESS_URL": ""}, "set DOCROUTE_PAPERLESS_URL"),
        ({"DOCROUTE_LOGOS": "nowhere"}, "nowhere"),
        ({"DOCUMENT_SOURCE_PATH": __file__}, "left alone"),
        ({"DOCUMENT_ID": "None"}, "left alone"),
    ]:
        assert cause in consumed(task, ALDER_SCAN, **variables)
    assert correspondents(paperless) == [None]
    consumed(task, ALDER_SCAN)
    assert correspondents(paperless) == [ALDER]


@pytest.mark.parametrize("paperless", [9, 10], indirect=True)
def test_logos_are_learnt_from_correspondents_and_then_name_the_backlog(room, paperless):
    names = {KESTREL: "../Kestrel A/S", BANK: "@Tidewell: Bank"}
    uploads, wanted = [("z.pdf", STRANGER_SCAN.read_bytes(), None)], {"z": None}
    for sender, name in names.items():
        number, scans = (
            paperless.make("correspondents", name),
            [n for n in SENDERS if SENDERS[n] == sender],
        )
        uploads += [(n, (SCANS / n).read_bytes(), n != scans[0] and number) for n in scans]
        wanted |= {Path(scan).stem: name for scan in scans}
    paperless.store(*uploads)
    learn, plan, apply = commands("paperless.md", "docroute paperless")
    learnt = room.rows(*learn, "--logos", LOGOS / ALDER)
    assert {each["sender"] for each in learnt} == {"_Kestrel A_S", "Tidewell_ Bank"}

    def backlog(*words):
        return sorted(row["outcome"] for row in room.rows(*words))

    before = paperless.documents()
    assert backlog(*plan) == ["unknown", "would-set", "would-set"]
    assert paperless.documents() == before
    assert backlog(*apply) == ["set", "set", "unknown"]
    assert {title: name for title, name, *_ in paperless.documents()} == wanted
    assert backlog(*apply, "--replace") == ["agrees"] * 6 + ["unknown"]
