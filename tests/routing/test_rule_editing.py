import pytest
from hypothesis import given
from hypothesis import strategies as st

from docroute.errors import RuleFileError
from docroute.routing.rules.editing import add_rule, remove_rule
from docroute.routing.rules.file import read_rule_file
from docroute.routing.rules.schema import Rule
from scenes import ROOT

RULES = """version = 1
[[rule]] # contracts
filename = "contract*"
to = "legal"

# Keep this
# last.
  [[ rule ]]
to = "sorted"
"""
WAY = Rule(to="post")


def test_a_rule_goes_below_the_exceptions_and_above_the_comment_of_the_catch_all(tmp_path):
    (path := tmp_path / "docroute.toml").write_text(RULES)
    add_rule(path, "acme", WAY)
    new = '[[rule]]\nsender = "acme"\nto = "post"\n\n'
    assert path.read_text() == RULES.replace("# Keep", f"{new}# Keep")


@given(
    sender=st.text(st.characters(exclude_categories=["C"], exclude_characters="@"), min_size=1),
    text=st.sampled_from([RULES, "version = 1", (ROOT / "rules/example.toml").read_text()]),
    end=st.sampled_from(["\n", "\r\n"]),
    mark=st.sampled_from(["", "\ufeff"]),
)
def test_any_name_is_added_as_itself_and_removed_without_a_trace(
    tmp_path_factory, sender, text, end, mark
):
    path, before = (
        tmp_path_factory.mktemp("r") / "r.toml",
        (mark + text.replace("\n", end)).encode(),
    )
    path.write_bytes(before)
    block = add_rule(path, sender, WAY)
    rules = read_rule_file(path).rules
    (rule,) = (each for each in rules.rule if each.to == "post")
    assert rules.covers(rule, sender) and not rules.covers(rule, f"{sender}x")
    assert remove_rule(path, block) and path.read_bytes() == before


def test_a_rule_that_has_been_edited_is_left_and_a_link_stays_a_link(tmp_path):
    (real := tmp_path / "real.toml").write_text("version = 1\n[[inbox]]\npath = 'in'\n")
    real.chmod(0o640)
    (path := tmp_path / "docroute.toml").symlink_to(real)
    block = add_rule(path, "acme", WAY)
    assert path.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    path.write_text(edited := path.read_text() + "min_pages = 2\n")
    assert not remove_rule(path, block) and path.read_text() == edited


def test_rules_in_an_inline_list_are_not_touched(tmp_path):
    (path := tmp_path / "docroute.toml").write_text(text := "version = 1\nrule = [{to = 'a'}]\n")
    with pytest.raises(RuleFileError, match="by hand"):
        add_rule(path, "acme", WAY)
    assert path.read_text() == text
