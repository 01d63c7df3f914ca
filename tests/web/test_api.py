import hashlib
import os
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest

from mailroom import INBOX, Mailroom, fresh
from scenes import (
    ALDER,
    ALDER_SCAN,
    BANK,
    KESTREL,
    KESTREL_SCAN,
    PLAIN_SCAN,
    letter,
    logo,
    saved,
    slow_pdf,
)
from serving import INVOICES, RULES, serving, with_a_stranger


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    room = with_a_stranger(Mailroom(tmp_path_factory.mktemp("desk")))
    with serving(room, "--watch", "--upload-mb", "1", "--name", "post.example") as client:
        yield client


def outsider(desk, method, path, **options):
    return httpx.request(method, desk.address + path.lstrip("/"), trust_env=False, **options)


def test_nothing_answers_without_the_token(desk):
    spec = desk.get("/openapi.json").json()
    asked = [(m, path) for path, methods in spec["paths"].items() for m in methods]
    asked += [("GET", path) for path in ("/", "/docs", "/openapi.json", "/static/desk.js")]
    assert len(asked) > 20
    for method, path in asked:
        assert outsider(desk, method, path).status_code == 401, path
    wrong = {"Authorization": f"Bearer {desk.token[:-1]}"}
    assert outsider(desk, "GET", "/?token=", headers=wrong).status_code == 401
    assert desk.address.startswith("http://127.0.0.1:")
    assert (desk.room / ".docroute/desk.token").stat().st_mode & 0o077 == 0


def test_another_site_cannot_use_the_clerks_cookie_or_name(desk):
    number = desk.wait_for("foreign.pdf", fresh(PLAIN_SCAN))
    signed = outsider(desk, "GET", f"/%2Felsewhere.example?token={desk.token}")
    assert signed.headers["location"] == "/elsewhere.example"
    assert "httponly" in signed.headers["set-cookie"].lower()
    cookie, path = (
        {"Cookie": signed.headers["set-cookie"].split(";")[0]},
        f"/api/queue/{number}/set-aside",
    )
    for origin in ("http://elsewhere.example", "http://127.0.0.1:1", "null", None):
        headers = cookie | ({"Origin": origin} if origin else {})
        assert outsider(desk, "POST", path, headers=headers).json()["code"] == "foreign-origin"
    assert desk.post(path, headers={"Origin": "http://elsewhere.example"}).status_code == 403
    assert desk.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
    assert desk.get("/", headers={"Host": "post.example"}).status_code == 200
    assert "foreign.pdf" in desk.queue()
    assert outsider(desk, "POST", path, headers=cookie | {"Origin": desk.address[:-1]}).is_success
    assert (desk.room / "review/set-aside/foreign.pdf").exists()


def test_uploads_are_limited_whether_or_not_they_state_their_size(desk):
    assert desk.ask("POST", "inbox", 413, files={"file": bytes(1_000_001)})["code"] == "too-large"
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    kind = {"Content-Type": "multipart/form-data; boundary=b"}
    desk.ask("POST", "inbox", 413, content=iter([head, bytes(1_000_001)]), headers=kind)
    assert desk.room.files("inbox") == {}


def test_classify_and_verify_answer_as_the_commands_do(desk):
    upload = {"files": {"file": (str(ALDER_SCAN), ALDER_SCAN.read_bytes())}}
    assert [desk.ask("POST", "classify", **upload)] == desk.room.rows("classify", ALDER_SCAN)
    verdicts = [
        desk.ask("POST", "verify", data={"sender": s}, **upload)["verdict"] for s in (ALDER, BANK)
    ]
    assert verdicts == ["yes", "no"]
    refusal = desk.ask("POST", "verify", 422, data={"sender": "alder-timbre"}, **upload)
    assert "did you mean" in refusal["message"]
    assert desk.ask("POST", "classify", files={"file": b"words"})["reason"] == "unsupported"
    assert desk.ask("POST", "classify", 422)["message"] == "file: Field required"


@pytest.mark.parametrize(
    "name", ["../../up.tif", ".hidden.tif", "scan.tmp", "a.reason.txt", "b.xml"]
)
def test_a_submitted_document_is_routed_whatever_its_name(desk, name):
    answer = desk.ask("POST", "inbox", 202, files={"file": (name, content := fresh())})
    assert answer["sha256"] == hashlib.sha256(content).hexdigest()
    assert os.path.split(answer["path"])[0] == "inbox"
    (entry,) = desk.room.until(
        lambda: desk.ask("GET", "history", params={"sha256": answer["sha256"]})
    )
    assert (entry["outcome"], desk.get(f"/api/history/{entry['id']}/file").content) == (
        "filed",
        content,
    )


def test_of_many_clerks_at_once_only_one_delivers(desk):
    number = desk.wait_for("wanted.pdf", content := fresh(PLAIN_SCAN))

    def send(n):
        time.sleep(n / 250)  # Some arrive while the first is moving the file.
        return desk.post(f"/api/queue/{number}/send", json={"department": f"race {n}"})

    with ThreadPoolExecutor(16) as clerks:
        answers = list(clerks.map(send, range(16)))
    assert sorted(each.status_code for each in answers) == [200] + [409] * 15
    assert [*desk.room.files("departments").values()].count(content) == 1
    (done,) = (each.json() for each in answers if each.is_success)
    desk.undo(done)
    assert desk.undo(done, 409)["code"] == "dealt-with"
    assert (desk.room / "review/unknown/wanted.pdf").read_bytes() == content


def test_a_decision_that_cannot_be_carried_out_changes_nothing(desk):
    room, number = desk.room, desk.wait_for("kept.pdf", fresh(KESTREL_SCAN))
    (room / "departments").mkdir(exist_ok=True)
    (room / "departments/blocked").write_text("a file where a folder should be")
    before = [room.files(name) for name in ("review", "departments")], desk.ask("GET", "senders")
    teach = {"sender": "kestrel", "remember": True}
    for status, decision in [
        (422, {}),
        (422, {"department": "../../etc"}),
        (422, {"department": "{sender}"}),
        (422, {"sender": "../up", "remember": True}),
        (422, {"sender": "kestrel", "department": "finance", "always": True}),
        (422, teach | {"place": {"box": [0.9, 0.5, 0.01, 0.01]}}),
        (422, teach | {"place": {"page": 9, "box": [0, 0, 0.5, 0.5]}}),
        (503, teach | {"department": "blocked", "always": True}),
    ]:
        desk.decide(number, status, **decision)
    assert before == (
        [room.files(name) for name in ("review", "departments")],
        desk.ask("GET", "senders"),
    )
    assert (room / "docroute.toml").read_text().endswith(RULES)


def test_slips_that_would_misroute_later_documents_are_asked_about(desk):
    stamp = (logo(KESTREL), 500, 300)
    desk.room.drop("stamped.png", saved([letter((logo(BANK), 90, 70), stamp)], "PNG"))
    desk.room.arrives(f"departments/finance/{BANK} stamped.png")
    number = desk.wait_for("stranger.png", saved([letter(stamp)], "PNG"))
    for decision, warning in [
        ({"department": "finanse"}, "much like “finance”"),
        ({"sender": "alder timber"}, f"much like “{ALDER}”"),
        ({"sender": ALDER, "remember": True}, f"like none that {ALDER} has"),
        ({"sender": "newcomer", "remember": True}, f"also on stamped.png from {BANK}"),
    ]:
        refusal = desk.decide(number, 409, **decision)
        assert (refusal["code"], warning in refusal["message"]) == ("warning", True)
    desk.decide(number, sender="BP", department="finanse", despite_warnings=True)
    (found,) = desk.ask("GET", "history", params={"q": "bp"})
    assert found["target"] == "departments/finanse/stranger.png"
    done = desk.ask("DELETE", "senders", params={"name": BANK})
    assert done["notes"] == [f"rule 1, sender: no logo is enrolled for '{BANK}'"]
    desk.undo(done)


def test_history_is_searched_and_explains_itself_and_serves_only_its_own_bytes(desk):
    room = desk.room
    room.drop("Übersicht 12.tif")
    room.arrives(f"out/{ALDER}/Übersicht 12.tif")

    def found(q, **others):
        return [each["id"] for each in desk.ask("GET", "history", params={"q": q, **others})]

    (number,) = found("alder ÜBERS")
    assert found("sicht 12") == found("sicht", outcome="filed") == [number]
    assert (
        found("sicht", outcome="unknown")
        == found('"sicht OR*')
        == found("sicht", before=number)
        == []
    )
    assert f"/activity/{number}" not in desk.get("/activity?until=2001-01-01").text
    assert f"/activity/{number}" in desk.get("/activity?until=2999-01-01&outcome=").text
    assert desk.get(f"/api/history/{number}/why").content.startswith(b"\x89PNG")
    (room / f"out/{ALDER}/Übersicht 12.tif").write_bytes(fresh())
    for ending in ("file", "why", "pages/1"):
        assert desk.get(f"/api/history/{number}/{ending}").is_client_error
    desk.ask("POST", f"history/{number}/undo", 409)
    desk.ask("GET", "history/99999/file", 404)
    assert "/api/classify" in desk.get("/docs").text and desk.get("/healthz").json()["is_healthy"]


def test_a_document_that_is_moved_by_hand_leaves_the_queue_and_its_name_is_free(desk):
    first = desk.wait_for("moved.pdf", fresh(PLAIN_SCAN))
    for path in (desk.room / "review/unknown").glob("moved.pdf*"):
        path.unlink()
    desk.room.until(lambda: "moved.pdf" not in desk.queue())
    desk.room.drop("moved.pdf", fresh(PLAIN_SCAN))
    desk.room.until(lambda: desk.queue().get("moved.pdf", {}).get("id", first) != first)
    desk.decide(first, 409, department="finance")
    assert desk.get(f"/api/history/{first}/file").status_code == 410


def test_an_unreadable_file_or_a_duplicate_can_be_sent_to_a_department(desk):
    desk.decide(desk.wait_for("notes.doc", b"no scan"), department="FINANCE")
    assert (desk.room / "departments/finance/unknown notes.doc").read_bytes() == b"no scan"
    content = desk.room.drop("once.tif")
    desk.room.arrives(f"out/{ALDER}/once.tif")
    desk.decide(desk.wait_for("twice.tif", content), sender=ALDER.upper())
    assert (desk.room / f"out/{ALDER}/twice.tif").read_bytes() == content


def test_a_new_workspace_learns_its_first_sender_and_outlasts_a_restart(room):
    shutil.rmtree(room / "logos")
    (room / "logos").mkdir()
    room.rules(f"{INBOX}[limits]\npage_seconds = 5\n")
    with serving(room, "--watch") as desk:
        first, second = (desk.wait_for(scan.name, scan.read_bytes()) for scan in INVOICES[:2])
        assert desk.decide(first, 409, sender="[k]estrel")["code"] == "no-rule"
        done = desk.decide(first, sender="[k]estrel", department="post", always=True, remember=True)
        assert desk.matches() == [second]
        assert "another `docroute serve`" in room.run("serve", "--port", "0", status=2).stderr
        assert desk.ask("POST", "classify", files={"file": slow_pdf()})["reason"] == "timeout"
        assert desk.ask("POST", "classify", files={"file": fresh(KESTREL_SCAN)})["sender"]
    (room / ".docroute/desk.sqlite3").write_bytes(b"damaged" * 999)
    with serving(room) as again:
        assert (again.token, again.matches()) == (desk.token, [second])
        assert "no watcher" in again.get("/healthz").json()["problems"][0]
        again.undo(done)
        assert (again.matches(), again.ask("GET", "senders")) == ([], [])
    with closing(sqlite3.connect(room / ".docroute/ledger.sqlite3")) as ledger:
        assert ledger.execute("SELECT is_undone FROM deeds").fetchall() == [(1,)]
