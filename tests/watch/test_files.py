"""Awkward and hostile documents, against the real watcher."""

import csv
import shutil

import psutil
import pytest
from PIL import Image

from docroute.settings import MAX_FILE_BYTES
from kinds_of_file import FILES
from mailroom import BY_SENDER, INBOX, fresh
from scenes import (
    ALDER,
    BANK,
    KESTREL,
    KESTREL_SCAN,
    SCANS,
    SENDERS,
    greedy_pdf,
    headed,
    raw_pdf,
    saved,
    slow_pdf,
)


def reason(room, name):
    return (room / f"review/{name}.reason.txt").read_text().partition(":")[0]


def test_dropped_files_reach_the_right_folders_byte_for_byte(room):
    room.rules(INBOX + '[[rule]]\nsender = "[!t]*"\nto = "out/{sender}"')
    folders = {"": "review/unknown", BANK: "review/no-rule"}
    dropped = {
        f"{folders.get(sender, f'out/{sender}')}/{name}": (SCANS / name).read_bytes()
        for name, sender in SENDERS.items()
    }
    dropped["review/uncertain/stack.pdf"] = saved([headed(ALDER), headed(KESTREL)], "PDF")
    dropped["review/failed/half.pdf"] = KESTREL_SCAN.read_bytes()[:9000]
    with room.watching(jobs=2):
        for target, content in dropped.items():
            room.drop(target.rpartition("/")[2], content)
        assert {target: room.arrives(target) for target in dropped} == dropped
    assert reason(room, "failed/half.pdf") == "damaged"
    assert reason(room, "uncertain/stack.pdf") == "several-senders"
    assert reason(room, "unknown/scan_0007.pdf") == "no-match"
    assert BANK in (room / "review/no-rule/scan_0002.pdf.reason.txt").read_text()
    assert room.files("inbox") == {}


def test_a_logo_is_found_in_every_kind_of_file_whatever_its_extension(room):
    endings = ["", ".PDF", ".jpg"]
    sent = {
        f"{n}{endings[n % 3]}": room.drop(f"{n}{endings[n % 3]}", make())
        for n, (make, _) in enumerate(FILES.values())
    }
    room.once()
    assert room.files(f"out/{ALDER}") == sent


@pytest.mark.filterwarnings("ignore")
def test_real_awkward_files_are_delivered_untouched_or_refused_as_listed(room, data):
    with (data / "formats/manifest.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        shutil.copyfile(data / "formats" / row["file"], room / "inbox" / row["file"])
    room.once()
    history = {entry["source"].rpartition("/")[2]: entry for entry in room.rows("history")}
    for row in rows:
        name, entry = row["file"], history[row["file"]]
        delivered = room / "review" / entry["outcome"] / name
        assert delivered.read_bytes() == (data / "formats" / name).read_bytes()
        if row["expect"] == "read":
            assert (entry["outcome"], entry["page_count"]) == ("unknown", int(row["pages"])), name
        elif row["expect"] == "refuse":
            cause = "password" if "password" in name else "damaged"
            assert reason(room, f"failed/{name}") == cause


def test_files_past_the_limits_fail_with_their_cause_and_the_others_go_on(room):
    room.rules(f"[limits]\npage_seconds = 1.5\nmemory_mb = 100\n{INBOX}{BY_SENDER}")
    with (room / "inbox/bytes.pdf").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    room.drop("pixels.png", saved(Image.new("1", (14_000, 14_000)), "PNG"))
    room.drop("pages.pdf", raw_pdf([b""] * 5001))
    room.drop("memory.pdf", greedy_pdf())
    room.drop("seconds.pdf", slow_pdf())
    content = room.drop("well.tif")
    assert "seconds.pdf is waiting: it gets a second attempt after a timeout" in room.once().stderr
    for name in ("bytes.pdf", "pixels.png", "pages.pdf", "memory.pdf"):
        assert reason(room, f"failed/{name}") == "too-large"
    assert reason(room, "failed/seconds.pdf") == "timeout"
    assert (room / "review/failed/bytes.pdf").stat().st_size == MAX_FILE_BYTES + 1
    assert room.files("out") == {f"{ALDER}/well.tif": content}


def test_a_file_that_kills_its_worker_twice_fails_alone(room):
    def kill_busy_worker():
        for child in psutil.Process(watcher.pid).children():
            if any(file.path.endswith("poison.pdf") for file in child.open_files()):
                child.kill()
                return True
        return False

    with room.watching() as watcher:
        room.drop("poison.pdf", slow_pdf())
        room.until(kill_busy_worker)
        room.logs("poison.pdf is waiting: it gets a second attempt after a crash")
        room.until(kill_busy_worker)
        room.arrives("review/failed/poison.pdf")
        content = room.drop("next.tif")
        assert room.arrives(f"out/{ALDER}/next.tif") == content
    assert reason(room, "failed/poison.pdf") == "crash"


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs Poppler's pdftoppm")
def test_a_stalled_poppler_is_killed_with_its_worker(room):
    def renderers():
        commands = (each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"]))
        return [command for command in commands if str(room / "inbox/slow.pdf") in command]

    room.rules(f'pdf_renderer = "poppler"\n[limits]\npage_seconds = 1.5\n{INBOX}{BY_SENDER}')
    with room.watching():
        room.drop("slow.pdf", slow_pdf())
        room.until(renderers)
        room.arrives("review/failed/slow.pdf")
        assert renderers() == []
        content = room.drop("next.pdf", fresh(KESTREL_SCAN))
        assert room.arrives(f"out/{KESTREL}/next.pdf") == content


def test_a_long_document_holds_up_nobody_and_is_taken_once(room):
    with room.watching():
        room.drop("manual.pdf", raw_pdf([b""] * 300))
        room.logs("manual.pdf is waiting")
        room.drop("note.tif")
        room.arrives(f"out/{ALDER}/note.tif")
        assert (room / "inbox/manual.pdf").exists()
        room.arrives("review/unknown/manual.pdf")
    assert [entry["page_count"] for entry in room.rows("history")] == [1, 300]


def test_a_logo_with_a_transparent_ground_is_recognised(room):
    with Image.open(path := room / "logos" / ALDER / "logo.png") as logo:
        paper = Image.alpha_composite(Image.new("RGBA", logo.size, "white"), logo.convert("RGBA"))
    black = Image.new("RGBA", paper.size, "black")
    black.putalpha(paper.convert("L").point(lambda grey: 255 - grey))
    black.save(path)
    content = room.drop("scan.tif")
    room.once()
    assert room.files("out") == {f"{ALDER}/scan.tif": content}
