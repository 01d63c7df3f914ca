"""Renaming a sender in the text of a rule file."""

import tomllib

import pytest

from docroute.routing.rules.renaming import rename_sender_in_text

UNRELATED = """
# sender = "acme"
version = 1
limits = { seconds = 1.5, memory_mb = 1_000 }
[destinations.hook]
since = 1979-05-27 07:32:00.5
sender = "acme"
[[rule]]
sender = ["acme-2", "@acme"]
filename = "acme"
text = '''
sender = "acme" # ]'''
to = "acme/\\"#"
send_to = [{ destination = "hook", sender = "acme" }]
"""


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (UNRELATED, UNRELATED),
        ("\ufeff[[rule]]\nsender='ACME' # acme", "\ufeff[[rule]]\nsender='zen' # acme"),
        ('[[ "rule" ]]\n"sender" = "\\u0061cme"', '[[ "rule" ]]\n"sender" = "zen"'),
        ('[[rule]]\nsender = """\nacme"""\nto = "a"', '[[rule]]\nsender = "zen"\nto = "a"'),
        ('rule = [{min_pages = 2, sender = "acme"}]', 'rule = [{min_pages = 2, sender = "zen"}]'),
        ('[[rule]]\nsender = "ac*"', '[[rule]]\nsender = ["ac*", "zen"]'),
        ('[[rule]]\nsender = "*e*"', '[[rule]]\nsender = "*e*"'),
        ('[[rule]]\nsender = ["a*", "z*"]', '[[rule]]\nsender = ["a*", "z*"]'),
        ("[groups]\nacme = [\n 'a*', # x\n]", "[groups]\nacme = [\n 'a*', 'zen', # x\n]"),
        ('groups.tools = "acme"', 'groups.tools = "zen"'),
        ("[senders.acme] # ours\nignore = true", "[senders.zen] # ours\nignore = true"),
        ('senders."Acme".ignore = true', 'senders."zen".ignore = true'),
        ("[senders]\nacme = {ignore = true}", "[senders]\nzen = {ignore = true}"),
        (
            '[senders."a*"]\nignore = true',
            '[senders."a*"]\nignore = true\n\n[senders.zen]\nignore = true\n',
        ),
        (
            '[senders]\n  "a*" = {ignore = true}',
            '[senders]\n  zen.ignore = true\n  "a*" = {ignore = true}',
        ),
        (
            'senders = {"a*" = {ignore = true}}',
            'senders = {zen.ignore = true, "a*" = {ignore = true}}',
        ),
        (
            "[senders.acme]\nignore = true\n[senders.zen]\nignore = true",
            "[senders.zen]\nignore = true",
        ),
        (
            "senders = {acme = {ignore = true}, zen = {ignore = true}}",
            "senders = {zen = {ignore = true}}",
        ),
    ],
)
def test_only_the_sender_changes_and_a_second_pass_changes_nothing(text, expected, line_break):
    text, expected = text.replace("\n", line_break), expected.replace("\n", line_break)
    tomllib.loads(expected.removeprefix("\ufeff"))
    assert rename_sender_in_text(text, "acme", "zen") == expected
    assert rename_sender_in_text(expected, "acme", "zen") == expected


@pytest.mark.parametrize(
    ("new", "expected"), [("O'Neil & Söhne", "O'Neil & Söhne"), ("a.b [uk]", "a.b [[]uk]")]
)
def test_the_new_name_is_quoted_and_escaped(new, expected):
    text = "[senders.acme]\nignore = true\n[[rule]]\nsender = 'acme'"
    table = tomllib.loads(rename_sender_in_text(text, "acme", new))
    assert table == {"senders": {expected: {"ignore": True}}, "rule": [{"sender": expected}]}


def test_lone_carriage_returns_are_line_breaks_and_are_kept():
    text = "version = 1 # ours\r[[rule]]\rsender = 'acme'\r"
    assert rename_sender_in_text(text, "acme", "zen") == text.replace("acme", "zen")
