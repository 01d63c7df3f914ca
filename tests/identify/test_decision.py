import itertools
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docroute import Box, Candidate, Settings
from docroute.identify.decision import MARGIN, Findings, decide
from docroute.model import Model

VERIFIER = Model.load().verifier
HEAD, FOOT = Box(10, 10, 100, 50), Box(10, 700, 100, 50)


def seen(sender, distance, box=HEAD, page=1):
    return Candidate(
        sender,
        "logo.png",
        page,
        box,
        "pt",
        VERIFIER.confidence(distance),
        distance,
        {"detail": 1, "odd_core": 0},
    )


@pytest.mark.parametrize(
    ("candidates", "status", "sender", "reason"),
    [
        ([], "unknown", None, "no-match"),
        ([seen("a", 1.3)], "unknown", None, "no-match"),
        ([seen("a", 1.0)], "uncertain", None, "near-miss"),
        ([seen("a", 0.5), seen("a", 0.51)], "identified", "a", None),
        ([seen("a", 0.5), seen("b", 0.5 + 2 * MARGIN)], "identified", "a", None),
        ([seen("a", 0.5), seen("b", 0.5 + MARGIN / 2)], "uncertain", None, "look-alike"),
        ([seen("a", 0.2), seen("b", 0.9, FOOT)], "uncertain", None, "several-senders"),
        ([seen("a", 0.2), seen("b", 0.9, page=2)], "uncertain", None, "several-senders"),
        ([seen("a", 0.2), seen("b", 1.2, FOOT)], "identified", "a", None),
        ([seen("a", 0.8), seen("ours", 0.2, FOOT)], "identified", "a", None),
        ([seen("a", 0.8), seen("ours", 0.2)], "unknown", None, "only-ignored"),
        ([seen("a", 0.5), seen("ours", 0.51)], "uncertain", None, "look-alike"),
    ],
)
def test_the_verdict_in_any_order(candidates, status, sender, reason):
    for order in itertools.permutations(candidates):
        result = decide(Findings(order), Settings(ignored=frozenset({"ours"})))
        assert (result.status, result.sender, result.reason) == (status, sender, reason)


def test_a_close_match_whose_middle_differs_is_uncertain():
    odd = replace(seen("a", 0.4), measures={"detail": 0.5, "odd_core": 3.6})
    assert decide(Findings([odd]), Settings()).reason == "variant"


def test_a_strange_page_holds_back_a_clear_match():
    result = decide(Findings([seen("a", 0.2)], strange_pages=[3]), Settings())
    assert (result.sender, result.reason) == (None, "unknown-letterhead")
    assert "page 3" in result.message


SIGHTINGS = st.tuples(
    st.sampled_from(["a", "b", "ours"]), st.floats(0.4, 1.3), st.sampled_from([HEAD, FOOT])
)


@settings(max_examples=300)
@given(st.lists(st.lists(SIGHTINGS, max_size=3), max_size=8))
def test_dropping_pages_along_the_way_never_changes_the_verdict(pages):
    found = [[seen(*each, page=n) for each in page] for n, page in enumerate(pages, start=1)]
    kept, ignoring = sum(map(Findings, found), Findings()), Settings(ignored=frozenset({"ours"}))
    assert decide(kept, ignoring) == decide(Findings([*itertools.chain(*found)]), ignoring)
    assert len({candidate.page for candidate in kept.candidates}) <= 6
