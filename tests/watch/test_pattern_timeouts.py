"""A `text` pattern that backtracks without end, through the real commands."""

import pytest

from mailroom import BY_SENDER, INBOX, fresh
from scenes import ALDER, KESTREL, KESTREL_SCAN, raw_pdf, typed
from serving import serving

RUNAWAY = r"(\w+ ?)+!$"
TEXT = "Confidential settlement of the outstanding account with many more words"
LIMITS = "[limits]\npage_seconds = 8\n"
UNKNOWN_RULE = '[[rule]]\nstatus = "unknown"\nto = "front-desk"\n'


def make_rule(conditions, pattern=RUNAWAY):
    return f"[[rule]]\n{conditions}\ntext = '{pattern}'\nto = 'matched'\n"


def make_letter(number=0):
    """Return a PDF with no logo, on whose text `RUNAWAY` does not finish."""
    return raw_pdf([typed(TEXT, f"number {number}")])


@pytest.mark.parametrize(
    "rules",
    [
        make_rule(f'sender = "{ALDER}"') + UNKNOWN_RULE,
        make_rule('status = "unknown"\nfilename = "contract*"') + UNKNOWN_RULE,
        make_rule('status = "unknown"\nmin_pages = 2') + UNKNOWN_RULE,
        '[[inbox]]\npath = "fax"\n' + make_rule('status = "unknown"\ninbox = "fax"') + UNKNOWN_RULE,
        UNKNOWN_RULE + make_rule('status = "unknown"'),
    ],
    ids=["sender", "filename", "pages", "inbox", "earlier rule"],
)
def test_the_pattern_of_a_rule_that_is_not_reached_is_not_evaluated(room, rules):
    (room / "fax").mkdir()
    room.rules(LIMITS + INBOX + rules)
    letter = room.drop("letter.pdf", make_letter())
    assert "timed out" not in room.once().stderr
    assert room.files("front-desk") == {"letter.pdf": letter}


def test_a_timeout_names_its_rule_and_a_queue_of_them_does_not_block_other_senders(room):
    room.rules(LIMITS + INBOX + BY_SENDER + make_rule('status = "unknown"') + UNKNOWN_RULE)
    for number in range(60):  # With the full timeout for each, these would outlast `arrives`.
        room.drop(f"{number:02}.pdf", make_letter(number))
    room.drop("last.pdf", fresh(KESTREL_SCAN))
    with room.watching():
        room.arrives(f"out/{KESTREL}/last.pdf")
        room.until(lambda: room.count_files("review/unknown") == 120)
    note = (room / "review/unknown/59.pdf.reason.txt").read_text()
    assert note.startswith("text-timeout: the `text` pattern of rule 2 timed out")
    assert {row["rule"] for row in room.rows("history", "--outcome", "unknown")} == {2}


def test_a_timeout_does_not_shorten_the_timeout_of_a_later_document(room):
    rule = make_rule('status = "unknown"', "(?i).*(invoice|rechnung|credit note).*")
    room.rules(LIMITS + INBOX + rule + UNKNOWN_RULE)
    page = typed(*[TEXT] * 45)  # The search is quadratic: about 0.4 s for this page.
    with room.watching():
        room.drop("long.pdf", raw_pdf([page] * 60))
        room.arrives("review/unknown/long.pdf")
        room.drop("letter.pdf", raw_pdf([page]))
        room.arrives("front-desk/letter.pdf")
    assert (room / "review/unknown/long.pdf.reason.txt").read_text().startswith("text-timeout: ")
    assert list(room.files("front-desk")) == ["letter.pdf"]


def test_other_documents_are_examined_before_a_queue_of_full_timeouts(room):
    room.rules(LIMITS + INBOX + BY_SENDER + make_rule('status = "unknown"') + UNKNOWN_RULE)
    for number in range(30):
        room.drop(f"{number:02}.pdf", raw_pdf([typed(*[TEXT] * 20, f"number {number}")]))
    room.drop("last.pdf", fresh(KESTREL_SCAN))
    with room.watching():
        room.arrives(f"out/{KESTREL}/last.pdf")
        assert room.log.partition(f"out/{KESTREL}/last.pdf")[0].count("(text-timeout") < 3


def test_classify_answers_every_pattern_and_stores_no_text(room):
    patterns = [RUNAWAY, r"(?i)\bSETTLEMENT\b", "absent"]
    room.rules(LIMITS + INBOX + "".join(make_rule(f'sender = "{ALDER}"', p) for p in patterns))
    room.drop("letter.pdf", make_letter(), folder="archive")
    (row,) = room.rows("classify", "archive", "--resume", "resume")
    assert row["text_found"] == dict(zip(patterns, [None, True, False], strict=True))
    assert row["timed_out_rules"] == [1]
    assert "outstanding" not in str(row)
    assert b"outstanding" not in (room / "resume").read_bytes()


def test_a_resumed_run_evaluates_a_pattern_whose_rule_is_now_reached(room):
    room.drop("letter.pdf", make_letter(), folder="archive")
    for glob, expected in (("contract*", "front-desk"), ("letter*", "matched")):
        rule = make_rule(f'status = "unknown"\nfilename = "{glob}"', "settlement")
        room.rules(INBOX + rule + UNKNOWN_RULE)
        (row,) = room.rows("route", "archive", "--resume", "resume")
        assert row["target"].endswith(f"{expected}/letter.pdf")


def test_a_retry_evaluates_the_pattern_of_a_rule_for_the_original_name_and_inbox(room):
    letter = room.drop("letter.pdf", make_letter())
    room.once()
    (room / "review/unknown/letter.pdf").rename(room / "review/unknown/copy.pdf")
    room.rules(INBOX + make_rule('status = "unknown"\ninbox = "inbox"', "settlement"))
    room.run("route", "review", "--apply")
    assert list(room.files("matched").values()) == [letter]


def test_the_desk_evaluates_the_patterns_of_the_sender_that_a_clerk_assigns(room):
    rules = make_rule(f'sender = "{ALDER}"') + make_rule(f'sender = "{KESTREL}"', "settlement")
    room.rules(LIMITS + INBOX + rules + BY_SENDER)
    with serving(room, "--watch") as desk:
        number = desk.wait_for("letter.pdf", make_letter())
        assert "rule 1 timed out" in desk.decide(number, 409, sender=ALDER)["message"]
        desk.decide(number, sender=KESTREL)
    assert list(room.files("matched")) == ["letter.pdf"]


def test_a_no_break_space_in_a_pattern_matches_a_space(room):
    rule = make_rule('status = "unknown"', "outstanding\N{NO-BREAK SPACE}account")
    room.rules(INBOX + rule + UNKNOWN_RULE)
    letter = room.drop("letter.pdf", make_letter())
    room.once()
    assert room.files("matched") == {"letter.pdf": letter}
