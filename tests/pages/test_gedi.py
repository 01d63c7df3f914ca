import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docroute
from docroute import Box
from docroute.errors import UnreadableError
from docroute.pages.gedi import read_regions
from scenes import ALDER, KESTREL, LOGOS, gedi, letter, logo


@given(
    st.lists(st.tuples(*[st.integers(1, 5000)] * 4), max_size=5),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_logo_zones_read_back_and_signatures_do_not(tmp_path_factory, zones, encoding):
    path = tmp_path_factory.mktemp("gedi") / "page.xml"
    path.write_text(gedi(*zones), encoding, newline="\r\n")
    assert [page.boxes for page in read_regions(path)] == [tuple(Box(*zone) for zone in zones)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<GEDI>", "line 1"),
        ("<invoice/>", "no DL_PAGE"),
        (gedi(("left", 1, 2, 3)), "line 3: col='left'"),
        (gedi((1, "nan", 2, 3)), "line 3: row='nan'"),
        (gedi((1, 1, 0, 3)), "line 3: width and height"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, cause):
    (tmp_path / "page.xml").write_text(text)
    with pytest.raises(UnreadableError, match=f"page.xml.*{cause}"):
        read_regions(tmp_path / "page.xml")


NUMBERS = st.sampled_from(["", "1e999", "-5", "0", "7", "1_0", "٣", "nan", "&lt;"]) | st.floats()


@settings(max_examples=200)
@given(st.tuples(*[NUMBERS] * 4), st.integers(0, 300), st.binary(max_size=3))
def test_any_file_gives_usable_boxes_or_is_refused(tmp_path_factory, zone, place, junk):
    path, content = tmp_path_factory.getbasetemp() / "any.xml", gedi(zone).encode()
    path.write_bytes(content[:place] + junk + content[place + len(junk) :])
    try:
        pages = read_regions(path)
    except UnreadableError as error:
        assert error.reason == "bad-regions"
    else:
        for box in (box for page in pages for box in page.boxes):
            assert min(box.width, box.height) >= 1
            assert all(abs(side) < 1e7 for side in box)


def test_nested_entities_are_not_expanded(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    head = f'<!DOCTYPE GEDI [<!ENTITY e0 "1">{entities}]>'
    (tmp_path / "page.xml").write_text(head + gedi(("&e10;", 1, 9, 9)))
    with pytest.raises(UnreadableError, match=r"page\.xml"):
        read_regions(tmp_path / "page.xml")


def test_an_external_entity_is_not_read(tmp_path):
    zone = '<DL_ZONE gedi_type="DLLogo" col="1" row="1" width="9" height="9"/>'
    (tmp_path / "zone.txt").write_text(zone)
    head = f'<!DOCTYPE GEDI [<!ENTITY zone SYSTEM "{(tmp_path / "zone.txt").as_uri()}">]>'
    (tmp_path / "page.xml").write_text(f"{head}<GEDI><DL_PAGE>&zone;</DL_PAGE></GEDI>")
    assert read_regions(tmp_path / "page.xml")[0].boxes == ()


@pytest.mark.parametrize(
    ("xml", "status", "sender", "boxes_from"),
    [
        (gedi((90, 60, 210, 210)), "identified", ALDER, "regions"),
        (
            gedi((180, 120, 420, 420), size='width="2480" height="3508"'),
            "identified",
            ALDER,
            "regions",
        ),
        (gedi((680, 60, 420, 200), size=""), "identified", KESTREL, "regions"),
        (gedi((9000, 60, 200, 200)), "unknown", None, "regions"),
        (gedi(), "unknown", None, "regions"),
        (None, "uncertain", None, "proposals"),
        ("<GEDI", "error", None, None),
    ],
)
def test_regions_replace_the_proposals(tmp_path, xml, status, sender, boxes_from):
    letter((logo(ALDER), 110, 80), (logo(KESTREL), 700, 80)).save(tmp_path / "scan.jpg")
    if xml:
        (tmp_path / "scan.xml").write_text(xml)
    identifier = docroute.Identifier.from_folder(LOGOS, docroute.Settings(regions=tmp_path))
    result = identifier.identify(tmp_path / "scan.jpg")
    assert (result.status, result.sender, result.boxes_from) == (status, sender, boxes_from)


def make_polygon_zone(polygon):
    return gedi((1, 1, 2, 3)).replace(
        'col="1" row="1" width="2" height="3"', f'polygon="{polygon}"'
    )


@pytest.mark.parametrize("polygon", ["(10,5);(50,8);(30,45)", " (10, 5); (50.0, 8); (30, 45);"])
def test_a_polygon_zone_gives_its_bounding_box(tmp_path, polygon):
    (tmp_path / "page.xml").write_text(make_polygon_zone(polygon))
    assert read_regions(tmp_path / "page.xml")[0].boxes == (Box(10, 5, 40, 40),)


@pytest.mark.parametrize("polygon", ["", "(1,1);(9,9)", "(1,1);(9,nan);(1,9)", "(1,1);(1,5);(1,9)"])
def test_a_malformed_polygon_is_named(tmp_path, polygon):
    (tmp_path / "page.xml").write_text(make_polygon_zone(polygon))
    with pytest.raises(UnreadableError, match="line 3: polygon="):
        read_regions(tmp_path / "page.xml")
