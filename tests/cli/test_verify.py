import shutil

import pytest
from PIL import Image

from docroute import Identifier, Settings
from docroute.batch import tasks
from docroute.settings import Matcher, PointSource
from scenes import (
    ALDER,
    ALDER_SCAN,
    BANK,
    KESTREL,
    KESTREL_SCAN,
    LOGOS,
    PLAIN_SCAN,
    SCANS,
    SENDERS,
    headed,
    json_lines,
    logo,
    run,
    saved,
)


def verifier(sender, logos=LOGOS, settings=None, **changes):
    return tasks.verifier(logos, sender, settings or Settings(), changes)


def test_yes_comes_with_measures_that_add_up_and_a_picture(tmp_path):
    arguments = [ALDER_SCAN, "--sender", ALDER.upper(), "--logos", LOGOS, "--format", "jsonl"]
    done = run("verify", *arguments, "--picture", tmp_path / "why.png")
    (answer,) = json_lines(done)
    assert (done.returncode, answer["verdict"], answer["confidence"] > 0.9) == (0, "yes", True)
    terms, evidence = answer["evidence"]["measures"], answer["evidence"]
    assert [term["measure"] for term in terms[:5]] == ["d_sc", "d_be", "d_as", "d_re", "d_um"]
    total = evidence["offset"] + sum(term["value"] * term["weight"] for term in terms)
    assert total == pytest.approx(evidence["distance"], abs=0.002)
    colours = {colour for _, colour in Image.open(tmp_path / "why.png").getcolors(1 << 20)}
    assert {(0, 0x72, 0xB2), (0xD5, 0x5E, 0)} < colours


def test_the_exit_status_tells_no_from_uncertain_from_an_error(tmp_path):
    (tmp_path / "both.pdf").write_bytes(saved([headed(ALDER), headed(BANK)], "PDF"))
    cases = [
        (KESTREL_SCAN, ALDER),
        (tmp_path / "both.pdf", BANK),
        ("gone.pdf", ALDER),
        (ALDER_SCAN, "alder-timbre"),
    ]
    no, unsure, gone, slip = done = [
        run("verify", d, "--sender", s, "--logos", LOGOS) for d, s in cases
    ]
    assert [each.returncode for each in done] == [1, 3, 2, 2]
    assert no.stdout.startswith(f"no: it shows the logo of {KESTREL}") and "d_sc" in no.stdout
    assert unsure.stdout.startswith("uncertain: it shows ")
    assert "gone.pdf: cannot open it" in gone.stderr
    assert f"did you mean '{ALDER}'" in slip.stderr


def test_two_pictures_need_no_logos_folder_and_no_picture_is_written_over(tmp_path):
    logo(ALDER, 100).save(tmp_path / "a.png")
    before, reference = (tmp_path / "a.png").read_bytes(), LOGOS / ALDER / "logo.png"
    for other, status in ((reference, 0), (LOGOS / BANK / "logo.png", 1)):
        assert (
            run("verify", "a.png", other, "--picture", "b.png", cwd=tmp_path).returncode == status
        )
    assert run("verify", "a.png", reference, "--picture", "a.png", cwd=tmp_path).returncode == 2
    assert (tmp_path / "a.png").read_bytes() == before


@pytest.mark.parametrize("sender", [ALDER, pytest.param(KESTREL, marks=pytest.mark.long)])
def test_only_the_senders_own_scans_pass(sender):
    answer = verifier(sender).answer
    verdicts = {name: answer(SCANS / name).verdict for name in SENDERS}
    assert verdicts == {name: "yes" if own == sender else "no" for name, own in SENDERS.items()}


@pytest.mark.parametrize("matcher", Matcher)
@pytest.mark.parametrize("points", PointSource)
def test_every_method_tells_the_sender_from_another(matcher, points):
    answer = verifier(KESTREL, matcher=matcher, points=points).answer
    own, other = answer(KESTREL_SCAN), answer(ALDER_SCAN)
    assert (own.verdict, other.verdict) == ("yes", "no")
    assert own.evidence.candidate.measures["d_sc"] < other.evidence.candidate.measures["d_sc"]
    usual = verifier(KESTREL).answer(KESTREL_SCAN).evidence.candidate.measures
    is_usual = (matcher, points) == (Matcher.CONTEXTS, PointSource.EDGES)
    assert (own.evidence.candidate.measures == usual) == is_usual


@pytest.mark.parametrize("angle", [35, 125, 230])
def test_a_picture_of_the_logo_can_lie_at_any_angle(angle):
    turned = logo(KESTREL, 300).rotate(angle, Image.BICUBIC, expand=True, fillcolor="white")
    assert verifier(KESTREL).answer(turned).verdict == "yes"


def test_a_twin_under_another_name_makes_it_uncertain(tmp_path):
    for name in ("one.png", "other.png"):
        shutil.copy(LOGOS / ALDER / "logo.png", tmp_path / name)
    answer = verifier("one", tmp_path).answer
    assert [answer(each).verdict for each in (ALDER_SCAN, logo(ALDER))] == ["uncertain"] * 2


def test_an_ignored_sender_can_be_asked_about():
    settings = Settings(ignored=frozenset({"alder-*"}))
    assert verifier(ALDER, settings=settings).answer(ALDER_SCAN).verdict == "yes"


def test_a_page_with_no_logo_is_a_no():
    answer = verifier(ALDER).answer
    for page in (PLAIN_SCAN, Image.new("L", (800, 1000), 255)):
        assert (answer(page).verdict, answer(page).confidence < 0.05) == ("no", True)


def test_a_whole_page_cannot_stand_for_a_logo(tmp_path):
    """These two are from different senders, and have the same layout."""
    done = run("verify", SCANS / "scan_0005.pdf", SCANS / "scan_0007.pdf")
    assert (done.returncode, "it looks like a whole page" in done.stderr) == (2, True)
    shutil.copy(SCANS / "scan_0007.pdf", tmp_path)
    shutil.copy(LOGOS / ALDER / "logo.png", tmp_path)
    assert Identifier.from_folder(tmp_path).unusable == ("scan_0007",)
