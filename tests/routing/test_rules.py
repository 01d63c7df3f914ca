import json
import re
from datetime import datetime
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docroute import Reason, Result, Status
from docroute.errors import RuleFileError
from docroute.routing.rules.conditions import Facts
from docroute.routing.rules.doubts import doubts
from docroute.routing.rules.file import read_rule_file
from docroute.routing.rules.plan import Planner
from docroute.routing.rules.schema import Inbox, LimitsTable, Rule, Rules
from scenes import ROOT

WHEN = datetime(2026, 3, 9, 14, 5)
HEAD = 'version = 1\n[[inbox]]\npath = "inbox"\n'
RULES = """
[groups]
hardware = ["acme", "north-*"]

[[rule]]
sender = ["@hardware", "Müller"]
to = "accounts/{sender}/{received:%Y/%m}"
rename = "{received:%Y-%m-%d %H:%M} {sender} {stem}"

[[rule]]
sender = "n*"
to = "others"
"""


def read(folder, text, **options):
    (folder / "docroute.toml").write_text(text, **{"encoding": "utf-8"} | options)
    return read_rule_file(folder / "docroute.toml")


def plan(file, status, sender=None, senders=(), inbox=0, **found):
    result = Result(status=Status(status), sender=sender, reason=Reason.NO_MATCH, **found)
    return Planner(file, senders).plan(Facts("scan.PDF", WHEN, file.rules.inbox[inbox], result))


def target(file, *arguments, **facts):
    return file.shown(plan(file, *arguments, **facts).targets[0])


@pytest.mark.parametrize("options", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_the_first_rule_that_holds_wins(tmp_path, options):
    file = read(tmp_path, HEAD + RULES, **options)
    assert (
        target(file, "identified", "North-1")
        == "accounts/North-1/2026/03/2026-03-09 14_05 North-1 scan.PDF"
    )
    assert target(file, "identified", "MU\u0308LLER").startswith("accounts/MÜLLER/")
    assert target(file, "identified", "nova") == "others/scan.PDF"
    assert target(file, "identified", "zenith") == "review/no-rule/scan.PDF"
    assert target(file, "unknown") == "review/unknown/scan.PDF"


def test_only_unknown_documents_can_be_taken_from_review_by_a_rule(tmp_path):
    file = read(tmp_path, HEAD + '[[rule]]\nto = "all"\n[[rule]]\nstatus = "unknown"\nto = "desk"')
    assert target(file, "unknown") == "desk/scan.PDF"
    assert target(file, "uncertain") == "review/uncertain/scan.PDF"
    assert target(file, "error") == "review/failed/scan.PDF"


def test_a_senders_name_cannot_send_a_document_back_to_the_inbox(tmp_path):
    file = read(tmp_path, HEAD + '[[rule]]\nto = "{sender}"')
    assert target(file, "identified", "inbox") == "review/no-rule/scan.PDF"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "version: this key is missing"),
        ("version = 2", "version: it should be 1"),
        ("version = 1\nlogos = logos", "not valid TOML.*line 2"),
        ('version = 1\n[inbox]\npath = "in"', r"double brackets, \[\[inbox\]\]"),
        (HEAD + "settle_second = 3", "inbox 1, settle_second: .*did you mean 'settle_seconds'"),
        (HEAD + "settle_seconds = -1", "inbox 1, settle_seconds: .*greater than or equal to 0"),
        (HEAD + 'review = "inbox/review"', "inbox 1, review: .* inside an inbox"),
        (HEAD + '[[inbox]]\npath = "inbox/a"', "already watched"),
        (HEAD + '[[rule]]\nto = "x/../inbox/{sender}"', "rule 1, to: .* inside an inbox"),
        (HEAD + '[[rule]]\nsendr = "a"\nto = "x"', "rule 1, sendr: .*did you mean 'sender'"),
        (HEAD + '[[rule]]\nto = "{sender.__class__}"', "rule 1, to: .*is not a field"),
        (HEAD + '[[rule]]\nto = "logos/{sender}"', "rule 1, to: .* inside the logos folder"),
        (HEAD + '[[rule]]\nto = "{received:YYYY}"', "rule 1, to: .*needs a strftime format"),
        (HEAD + '[[rule]]\nto = "x"\nrename = "a/b"', "rule 1, rename: .*cannot hold a /"),
        (HEAD + '[[rule]]\nto = "{sender"', "rule 1, to: "),
        (HEAD + '[[rule]]\nstatus = "uncertain"\nto = "x"', "rule 1, status: .*'unknown'"),
        (HEAD + '[[rule]]\nstatus = "unknown"\nsender = "a"\nto = "x"', "rule 1: .*has no sender"),
        (HEAD + '[[rule]]\nto = "{sendr}"', "rule 1, to: .*did you mean {sender}"),
        (HEAD + '[[rule]]\nto = "INBOX/done"', "rule 1, to: .* inside an inbox"),
        (HEAD + '[[rule]]\nto = "x"\ncopy_to = ["y", "inbox"]', "rule 1, copy_to: .* an inbox"),
        (HEAD + '[[rule]]\nto = "x"\ninbox = "inbx"', "rule 1, inbox: .*did you mean 'inbox'"),
        (HEAD + '[[rule]]\nto = "x"\ntext = "DE(1"', "rule 1, text: .*not a regular expression"),
        (HEAD + '[[rule]]\nto = "x"\ntext = "\\bDE"', "rule 1, text: .*single quotes"),
        (HEAD + '[[rule]]\nto = "x"\nmin_pages = 3\nmax_pages = 2', "rule 1: min_pages is above"),
        (HEAD + 'pdf_renderer = "poppler"', "inbox 1, pdf_renderer: .*top of the file"),
        (HEAD + "[limits]\nmemory = 500", "limits, memory: .*did you mean 'memory_mb'"),
        ('version = 1\n[[inbox]]\npath = "review/failed"', "inbox 1, review: .* inside an inbox"),
        ('state = "inbox/s"\n' + HEAD, "state: .* inside an inbox"),
        (HEAD + 'review = "D:\\temp"', "inbox 1, review: .*Windows path in single quotes"),
        (HEAD + 'settle_seconds = "5"', "inbox 1, settle_seconds: .*without quotes"),
        (HEAD + 'review =\xa0"r"', r"line 4.*review =\\xa0"),
        (HEAD + '[[rule]]\nto = ""', "rule 1, to: it is empty"),
        (HEAD + r"review = '\\nas\review'", "review: it is not a path on this system"),
        (HEAD + '[[rule]]\nto = "smb://nas/x"', "rule 1, to: it is not a path on this system"),
        (HEAD + '[[rule]]\nto = "$HOME/x"', "rule 1, to: variables are not expanded"),
        (HEAD + '[[rule]]\nto = "review/unknown"', "rule 1, to: .* a folder for review"),
        (HEAD + '[[rule]]\nto = "x"\nfilename = "hr/*"', "rule 1: `filename` sees only"),
        (HEAD + '[[rule]]\nto = "x"\npages = 1', "rule 1, pages: .*did you mean 'm.._pages'"),
        (HEAD + RULES.replace("@hardware", "@hardwar"), "no group 'hardwar'.*'hardware'"),
    ],
)
def test_a_mistake_gives_its_place_and_cause(tmp_path, text, message):
    with pytest.raises(RuleFileError, match=f"docroute.toml: .*{message}"):
        read(tmp_path, text)


def test_a_name_with_no_logo_and_a_sender_with_no_rule_are_pointed_out(tmp_path):
    name, sender = doubts(read(tmp_path, HEAD + RULES), ["acne", "north-1", "müller"])
    assert name.endswith("groups, hardware: no logo is enrolled for 'acme'; did you mean 'acne'?")
    assert "no rule covers 'acne'" in sender


@pytest.mark.parametrize("slip", ["acme-crop", "Acme", "Acme Corp Ltd", "acme-corp, b", "tools"])
def test_a_mistyped_sender_is_held_and_does_not_fall_to_a_later_rule(tmp_path, slip):
    groups = '[groups]\ntools = ["acme-corp"]\n'
    file = read(tmp_path, HEAD + groups + rules_of(f'sender = "{slip}"', ""))
    senders = ["acme-corp", "zenith"]
    assert target(file, "identified", "acme-corp", senders) == "review/no-rule/scan.PDF"
    assert target(file, "identified", "zenith", senders) == "2/scan.PDF"
    assert target(file, "identified", "acme-corp", [*senders, slip]) == "2/scan.PDF"


def test_a_file_name_that_can_hardly_fit_is_pointed_out(tmp_path):
    file = read(tmp_path, HEAD + rules_of('filename = [".pdf", "invoice", "a.pdf", "a*"]'))
    assert [doubt.split("'")[1] for doubt in doubts(file, [])] == [".pdf", "invoice"]


def rules_of(*conditions):
    return "".join(f'[[rule]]\n{each}\nto = "{n}"\n' for n, each in enumerate(conditions, start=1))


TWO_INBOXES = HEAD + '[[inbox]]\npath = "share/fax"\nname = "Faxes"\nreview = "share/review"\n'


@pytest.mark.parametrize(
    ("above", "below", "is_hidden"),
    [
        ("", 'sender = "acme"', True),
        ('sender = "a*"', 'sender = ["ACME", "ac*"]', True),
        ('sender = "a?me"', 'sender = "a*me"', False),
        ('sender = "acme"', "", False),
        ("", 'status = "unknown"', False),
        ("min_pages = 2", "min_pages = 3\nmax_pages = 4", True),
        ("max_pages = 3", "max_pages = 4", False),
        ('filename = "*.pdf"', 'filename = "scan*.PDF"', True),
        ('filename = "*.pdf"', "", False),
        ('inbox = "faxes"', 'inbox = "share/fax"', True),
        ('inbox = "faxes"', 'inbox = "inbox"', False),
        ('inbox = "*"', "", False),
        ("", 'text = "VAT"', True),
        ('text = "VAT"', 'text = "IBAN"', False),
    ],
)
def test_a_rule_that_can_never_match_is_pointed_out(tmp_path, above, below, is_hidden):
    found = doubts(read(tmp_path, TWO_INBOXES + rules_of(above, below)), ["acme"])
    expected = [f"{tmp_path}/docroute.toml: rule 2 never applies; move it above rule 1"]
    assert found == (expected if is_hidden else [])


def test_a_rule_for_an_ignored_sender_is_pointed_out(tmp_path):
    file = read(tmp_path, HEAD + "[senders.bank]\nignore = true\n" + rules_of('sender = "Bank"'))
    (doubt,) = doubts(file, ["bank"])
    assert "only senders that are ignored" in doubt


@pytest.mark.parametrize(
    ("condition", "facts", "folder"),
    [
        ('inbox = "faxes"', {"inbox": 1}, "1"),
        ('inbox = ["share/fax"]', {"inbox": 1}, "1"),
        ('inbox = "faxes"', {}, "2"),
        ('filename = ["fax*", "SCAN.pdf"]', {}, "1"),
        ('filename = "*.tif"', {}, "2"),
        ("min_pages = 2\nmax_pages = 3", {"page_count": 1}, "2"),
        ("min_pages = 2\nmax_pages = 3", {"page_count": 2}, "1"),
        ("min_pages = 2\nmax_pages = 3", {"page_count": 3}, "1"),
        ("min_pages = 2\nmax_pages = 3", {"page_count": 4}, "2"),
        ('text = "VAT"', {"text_found": {"VAT": True}}, "1"),
        ('text = "VAT"', {"text_found": {"VAT": False}}, "2"),
        ('text = "VAT"', {"text_found": {"VAT": None}}, "review/no-rule"),
        ('text = "VAT"', {"text_found": {"VAT": None}, "inbox": 1}, "share/review/no-rule"),
        ('text = "VAT"\nsender = "zenith"', {"text_found": {"VAT": None}}, "2"),
    ],
)
def test_each_condition(tmp_path, condition, facts, folder):
    file = read(tmp_path, TWO_INBOXES + rules_of(condition, ""))
    assert target(file, "identified", "acme", **facts) == f"{folder}/scan.PDF"


def test_a_senders_name_is_never_a_home_folder(tmp_path):
    file = read(tmp_path, HEAD + '[[rule]]\nto = "{sender}"')
    assert target(file, "identified", "~root") == "~root/scan.PDF"


def test_an_extension_in_rename_is_not_doubled(tmp_path):
    file = read(tmp_path, HEAD + '[[rule]]\nto = "out"\nrename = "{sender}.PDF"')
    assert target(file, "identified", "acme") == "out/acme.PDF"


def test_the_example_is_valid_with_every_line_switched_on(tmp_path):
    lines = (ROOT / "rules/example.toml").read_text().splitlines()
    settings = [re.sub(r"^# (?=\[|\w+ = )", "", line) for line in lines]
    with pytest.raises(RuleFileError, match=r"toml: split must see every page"):
        read(tmp_path, "\n".join(settings))
    rules = read(tmp_path, "\n".join(settings).replace("split = true", "")).rules
    assert (rules.pages, rules.regions, len(rules.rule)) == (2, "sidecar", 5)
    assert rules.settings.ignores("our-bank")


VALUES = st.one_of(
    st.sampled_from(["inbox", "a", "@g", "{sender}", "../{stem}", "(", "unknown", "~x", "", "."]),
    st.text(max_size=8),
    st.integers(-2, 3) | st.booleans() | st.floats(0, 1e9),
    st.lists(st.sampled_from(["a", "@g", "*", "[", ""]), max_size=2),
)
HEADINGS = {"[[rule]]\nto = 'x'": Rule, "[[inbox]]": Inbox, "[limits]": LimitsTable, "": Rules}
TABLES = st.sampled_from([*HEADINGS]).flatmap(
    lambda heading: st.dictionaries(
        st.sampled_from([*HEADINGS[heading].model_fields]), VALUES, max_size=2
    ).map(lambda keys: [heading, *(f"{k} = {json.dumps(v)}" for k, v in keys.items())])
)


@settings(max_examples=400)
@given(st.lists(TABLES, max_size=2), st.just("") | st.text(max_size=3))
def test_any_rule_file_is_refused_with_a_message_or_can_be_applied(tmp_path_factory, tables, junk):
    lines = ["version = 1", *chain(*sorted(tables)), '[[inbox]]\npath = "in"', junk]
    try:
        file = read(tmp_path_factory.getbasetemp(), "\n".join(lines))
    except RuleFileError as error:
        assert str(error).startswith(f"{tmp_path_factory.getbasetemp()}/docroute.toml: ")
    else:
        assert all(doubt.startswith(str(file.path)) for doubt in doubts(file, ["a"]))
        for place in plan(file, "identified", "a").places:
            assert place.folder.is_relative_to(place.base)
            assert not file.bar_on(place.folder)
