"""The work for a rule file grows linearly with its size, and the indexes give exact answers."""

import re
import subprocess
import sys
from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docroute import names
from mailroom import INBOX

COUNT_CALLS = """
import atexit, itertools, sys
from docroute.cli.main import run
counter = itertools.count()
sys.setprofile(lambda *_: next(counter))
atexit.register(lambda: print("calls:", next(counter), file=sys.stderr))
run()
"""
CONDITIONS = [
    'sender = "supplier-{0}"',
    'sender = "*-{0}-*"',
    'filename = "order-{0}-*.pdf"',
    "status = 'unknown'\ntext = 'VAT {0}'",
]


def count_calls(room, rule_count, arguments):
    """Return how many function calls and returns the command makes in its main thread."""
    rules = (
        f'[[rule]]\n{CONDITIONS[number % len(CONDITIONS)].format(number)}\nto = "out/{number}"\n'
        for number in range(rule_count)
    )
    room.rules(INBOX + "".join(rules))
    command = [sys.executable, "-c", COUNT_CALLS, *arguments]
    done = subprocess.run(command, cwd=room.home, capture_output=True, text=True)
    assert done.returncode in (0, 1), done
    assert "Traceback" not in done.stderr
    return int(re.search(r"calls: (\d+)", done.stderr)[1])


@pytest.mark.parametrize("arguments", [["rules", "check"], ["watch", "--once"]])
def test_each_further_rule_costs_the_same_number_of_calls(room, arguments):
    small, medium, large = (count_calls(room, count, arguments) for count in (40, 200, 360))
    assert large - medium < 1.25 * (medium - small)


def test_a_watcher_applies_the_last_of_ten_thousand_rules(room):
    rules = (f'[[rule]]\nsender = "supplier-{n}"\nto = "out/{n}"\n' for n in range(9_999))
    with room.watching():
        room.rules(f'{INBOX}{"".join(rules)}[[rule]]\nsender = "alder-*"\nto = "last"\n')
        room.drop("scan.tif")
        room.arrives("last/scan.tif")
    assert len(room.log.splitlines()) < 100


@settings(max_examples=1_000)
@given(st.lists(st.text("abB*?[]!-", max_size=5), max_size=6), st.text("abB*[]", max_size=5))
def test_the_glob_index_agrees_with_fnmatch(globs, name):
    expected = {
        g for g in globs if g.lower() == name.lower() or fnmatchcase(name.lower(), g.lower())
    }
    assert set(names.GlobIndex(globs).find_matches(name)) == expected
    assert {glob for glob in globs if names.fits(name, glob)} == expected
