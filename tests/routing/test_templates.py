from datetime import datetime

from hypothesis import given, reject, settings
from hypothesis import strategies as st

from docroute.routing.rules.templates import Fields, checked, levels_from, split_name, stem_from

WHEN = datetime(2026, 3, 9, 14, 5)

names = st.text(st.characters() | st.sampled_from("./\\:\0\udcff "), max_size=300)


def is_one_plain_name(name):
    return name[0] != "." and len(name.encode()) < 230 and not set(name) & set("/\\:\0")


@settings(max_examples=200)
@given(names, names)
def test_no_name_can_leave_the_destination(sender, stem):
    fields = Fields(sender, stem, WHEN)
    levels = levels_from("out/{sender}/{stem}{sender}", fields)
    assert len(levels) == 2
    assert all(map(is_one_plain_name, [*levels, stem_from("{stem}", fields)]))
    assert is_one_plain_name("".join(split_name(stem)))


PIECES = [*"{}:!/.%[0", "..", "sender", "{stem}", "{received:", "{received:%Y/../%m}", "%Y"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_a_template_that_is_accepted_gives_only_plain_names(template):
    try:
        checked(template)
    except ValueError:
        reject()
    fields = Fields("a", "b", WHEN)
    levels = levels_from(f"{{sender}}/{template}", fields)
    assert levels[0] == "a"
    assert all(map(is_one_plain_name, [*levels, stem_from(template, fields)]))


def test_the_end_of_a_date_is_no_extension():
    assert split_name("Invoice 12.03.2026") == ("Invoice 12.03.2026", "")
    assert split_name("Invoice 12.03.jp2") == ("Invoice 12.03", ".jp2")
