import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from mailroom import fresh
from scenes import BANK, KESTREL, LOGOS, PLAIN_SCAN, headed, letter, logo, saved
from serving import INVOICES, serving, with_a_stranger

pytestmark = pytest.mark.long

expect.set_options(timeout=60_000)
HOSTILE = "<img src=x onerror=alert(1)>\"'&amp;{{7}}"


@pytest.fixture(scope="module")
def browser():
    if not (program := os.environ.get("DOCROUTE_CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs Chromium: install it, or name it in DOCROUTE_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def desk(room):
    with serving(with_a_stranger(room), "--watch") as client:
        yield client


@pytest.fixture
def page(browser, desk):
    """No script may fail, no alert may open, and nothing may be fetched from elsewhere."""
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.on(
            "request", lambda r: r.url.startswith((desk.address, "data:")) or faults.append(r.url)
        )
        page.goto(desk.link)
        yield page
    assert not faults


def press(page, key):
    """A key that leads to another page."""
    with page.expect_event("load"):
        page.keyboard.press(key)


def is_drawn(picture):
    picture.scroll_into_view_if_needed()
    return picture.evaluate("each => each.decode().then(() => each.naturalWidth > 1, () => false)")


def test_one_correction_by_keyboard_teaches_a_sender_and_undo_puts_it_all_back(page, desk, room):
    rules, logos = (room / "docroute.toml").read_bytes(), room.files("logos")
    for scan in INVOICES:
        desk.wait_for(scan.name, scan.read_bytes())
    desk.wait_for("plain.pdf", PLAIN_SCAN.read_bytes())
    assert desk.matches() == []
    waiting = room.files("review")

    page.reload()
    assert "token" not in page.url
    expect(page.locator(".group h2")).to_have_text("3 documents with this logo")
    press(page, "j")
    assert is_drawn(page.locator("#sheet img"))
    expect(page.get_by_label("Remember this logo")).to_be_checked()
    page.keyboard.press("s")
    page.keyboard.type("Kestrel Freight")
    page.keyboard.press("Tab")
    page.keyboard.type("logistics")
    expect(page.locator("#sender-hint")).to_contain_text("A new sender")
    press(page, "Enter")
    expect(page.locator("h1")).to_have_text("2 waiting documents now match")
    expect(page.locator("#progress")).to_contain_text("Untick")
    page.wait_for_load_state()
    press(page, "a")
    expect(page.locator("h1")).to_have_text("1 document waiting")
    filed = {scan.name: scan.read_bytes() for scan in INVOICES}
    assert room.files("departments/logistics") == filed

    fourth = room.drop("fourth.png", saved([headed(KESTREL)], "PNG"))
    assert room.arrives("departments/logistics/fourth.png") == fourth
    assert b'"logistics"' not in rules and b"# the bank" in (room / "docroute.toml").read_bytes()

    page.get_by_role("link", name="Activity").press("Enter")
    page.get_by_role("button", name=f"Undo: Sent {INVOICES[0].name}").press("Enter")
    expect(page.locator("#question")).to_contain_text("3 more documents")
    page.get_by_role("button", name="Take them back too").press("Enter")
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert (room / "docroute.toml").read_bytes() == rules
    assert {k: v for k, v in room.files("logos").items() if not k.startswith(".")} == logos
    assert room.files("departments") == {}
    assert waiting.items() <= room.files("review").items()
    assert (room / "review/undone/fourth.png").read_bytes() == fourth
    assert desk.matches() == []


def test_a_candidate_is_confirmed_by_one_key_and_a_box_is_drawn_by_dragging(page, desk, room):
    both = saved([letter((logo(BANK), 90, 70), (logo("alder-timber"), 800, 70))], "PNG")
    page.goto(f"{desk.address}queue/{desk.wait_for('both.png', both)}")
    choice = page.locator(".choice", has_text=BANK)
    expect(choice).to_contain_text("goes to departments/finance")
    page.wait_for_load_state()
    assert all(map(is_drawn, choice.locator("img").all()))
    press(page, choice.get_attribute("data-key"))
    assert room.files("departments") == {f"finance/{BANK} both.png": both}
    press(page, "u")
    assert (room / "review/uncertain/both.png").read_bytes() == both

    mark = logo(KESTREL)
    scan = letter((mark, 500, 300))
    number = desk.wait_for("low.png", saved([scan], "PNG"))
    desk.matches()
    page.goto(f"{desk.address}queue/{number}")
    assert is_drawn(page.locator("#sheet img"))
    page.evaluate("scrollTo(0, 0)")
    frame = page.locator("#sheet").bounding_box()
    scale = frame["width"] / scan.width
    page.mouse.move(frame["x"] + 490 * scale, frame["y"] + 290 * scale)
    page.mouse.down()
    page.mouse.move(
        frame["x"] + (510 + mark.width) * scale, frame["y"] + (310 + mark.height) * scale
    )
    page.mouse.up()
    before = page.locator("#box").get_attribute("width")
    page.keyboard.press("Shift+ArrowRight")
    assert page.locator("#box").get_attribute("width") != before
    page.get_by_role("combobox", name="Sender").fill("kestrel")
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("to out/kestrel, and remembered the logo")
    answer = desk.ask("POST", "classify", files={"file": INVOICES[0].read_bytes()})
    assert answer["sender"] == "kestrel"


def test_a_swipe_scrolls_and_only_a_tapped_page_takes_a_box(browser, desk):
    number = desk.wait_for("plain.pdf", PLAIN_SCAN.read_bytes())
    desk.matches()
    with browser.new_context(has_touch=True, viewport={"width": 900, "height": 600}) as context:
        (page := context.new_page()).goto(desk.link)
        page.goto(f"{desk.address}queue/{number}")
        assert is_drawn(page.locator("#sheet img"))
        finger = context.new_cdp_session(page)

        def swipe():
            page.evaluate("scrollTo(0, 0)")
            for kind, step in [("Start", 0), *(("Move", n) for n in range(1, 8))]:
                points = [{"x": 100 + 10 * step, "y": 500 - 30 * step}]
                touch = {"type": f"touch{kind}", "touchPoints": points}
                finger.send("Input.dispatchTouchEvent", touch)
            finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        page.get_by_label("Remember this logo").uncheck()
        swipe()
        expect(page.locator("header")).not_to_be_in_viewport()
        expect(page.get_by_label("Remember this logo")).not_to_be_checked()
        page.reload()
        page.locator("#sheet").tap()
        swipe()
        expect(page.get_by_label("Remember this logo")).to_be_checked()


def test_of_two_unknown_logos_neither_is_remembered_unasked(page, desk, room):
    mark = logo(KESTREL)
    both = saved([letter((mark, 90, 70), (mark.rotate(180), 800, 70))], "PNG")
    number = desk.wait_for("both.png", both)
    desk.matches()
    page.goto(f"{desk.address}queue/{number}")
    expect(page.locator("#preview")).to_be_visible()
    expect(page.get_by_label("Remember this logo")).not_to_be_checked()


def test_hostile_names_are_shown_as_text_on_every_page(page, desk, room):
    (room / "logos" / BANK).rename(room / "logos" / HOSTILE)
    room.until(lambda: HOSTILE in [each["sender"] for each in desk.ask("GET", "senders")])
    both = saved([letter((logo(BANK), 90, 70), (logo("alder-timber"), 800, 70))], "PNG")
    number = desk.wait_for(f"{HOSTILE}.png", both)
    room.drop("caf\udce9\x1b[31m.pdf", fresh(PLAIN_SCAN))
    room.until(lambda: len(desk.queue()) == 2)
    desk.matches()
    for path in ("", "senders", "activity", f"activity/{number}", f"queue/{number}"):
        page.goto(desk.address + path)
        expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.locator("img[onerror]").count() == 0
    page.get_by_role("combobox", name="Department").fill("post")
    page.locator(".choice", has_text="onerror").click()
    expect(page.locator("#toast")).to_contain_text(f"Sent {HOSTILE}.png from {HOSTILE} to")
    expect(page.locator("h1")).to_contain_text(r"caf\udce9\x1b[31m.pdf")
    assert page.locator("img[onerror]").count() == 0


def test_logos_are_pasted_and_removed_and_a_dropped_file_is_only_tried(page, desk, room):
    def hand_over(event, path):
        script = """([kind, name, bytes]) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], name));
            document.body.dispatchEvent(kind === "paste"
                ? new ClipboardEvent(kind, {clipboardData: files, bubbles: true})
                : new DragEvent(kind, {dataTransfer: files, bubbles: true}));
        }"""
        page.evaluate(script, [event, path.name, list(path.read_bytes())])

    page.goto(f"{desk.address}senders")
    hand_over("paste", LOGOS / KESTREL / "logo.png")
    page.keyboard.type("kestrel")
    press(page, "Enter")
    assert is_drawn(page.locator(".references img"))

    hand_over("drop", INVOICES[1])
    expect(page.locator("#trial")).to_contain_text(
        "from kestrel, and would be filed as out/kestrel/"
    )
    assert is_drawn(page.locator("#trial-why"))
    assert desk.ask("GET", "history") == [] and room.files(".docroute/uploads") == {}
    page.keyboard.press("Escape")

    page.get_by_role("combobox", name="Sender").fill("kestrel twin")
    page.get_by_label("Picture or document").set_input_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": saved([logo(KESTREL, 300)], "PNG")}
    )
    page.get_by_role("button", name="Add").click()
    expect(page.locator("#question")).to_contain_text("confused with kestrel/logo.png")
    assert not (room / "logos/kestrel twin").exists()
    page.get_by_role("button", name="Do it anyway").click()
    expect(page.locator(".concerns")).to_contain_text(
        "it fits kestrel/logo.png too", ignore_case=True
    )
    page.get_by_role("button", name="Remove the sender kestrel twin").click()
    expect(page.locator("#toast")).to_contain_text("Removed the sender")
    assert not (room / "logos/kestrel twin").exists()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".senders h2")).to_have_text("kestrel twin")

    page.context.clear_cookies()
    page.reload()
    expect(page.locator("h1")).to_have_text("This review desk is private")


@pytest.mark.parametrize("selector", ["body", "#add"])
def test_dropping_several_files_shows_an_error(page, desk, selector):
    page.goto(f"{desk.address}senders")
    page.locator(selector).evaluate("""(target) => {
        const dataTransfer = new DataTransfer();
        for (const name of ["a.pdf", "b.pdf"]) dataTransfer.items.add(new File(["x"], name));
        target.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }""")
    expect(page.locator("#toast")).to_contain_text("Expected one file, but got 2")
