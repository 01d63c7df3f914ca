"""A split part looks like its pages in the stack, and holds nothing of the other pages."""

import io

import numpy as np
import pikepdf
import pypdfium2
import pytest
import tifftools
from pikepdf import Array, Dictionary, Name
from PIL import Image

from docroute.errors import UnreadableError
from docroute.pages.cutting import cut
from docroute.pages.document import open_document
from mailroom import BY_SENDER, INBOX
from scenes import ALDER, KESTREL, headed, saved

SECRET = "SECRET"
FONT = {"/Type": Name.Font, "/Subtype": Name.Type1, "/BaseFont": Name.Helvetica}


def make_stack(page_count=2):
    pdf = pikepdf.new()
    for index in range(page_count):
        page = pdf.add_blank_page(page_size=(200, 200))
        page.Contents = pdf.make_stream(b"10 10 20 20 re f %% %s\n" % (b"SECRET" * (index == 1)))
        page.Resources = Dictionary()
    return pdf


def add_annotation(pdf, page_index, subtype, **entries):
    page = pdf.pages[page_index].obj
    entries = {"Subtype": subtype, "Rect": [20, 100, 180, 120], "F": 4, "P": page} | entries
    annotation = pdf.make_indirect(Dictionary(**entries))
    page.Annots = [*page.get("/Annots", []), annotation]
    return annotation


def add_field_group(pdf, first, second, **entries):
    """Add a parent field with one widget on each of the first two pages."""
    parent = pdf.make_indirect(Dictionary(T="group", **entries))
    parent.Kids = [
        add_annotation(pdf, index, Name.Widget, Parent=parent, DA="/Helv 12 Tf 0 g", **own)
        for index, own in enumerate([first, second])
    ]
    resources = Dictionary(Font=Dictionary(Helv=Dictionary(FONT)))
    pdf.Root.AcroForm = Dictionary(Fields=[parent], DR=resources, NeedAppearances=True)


def make_form(pdf, content=b"% SECRET", **entries):
    return pdf.make_stream(content, Subtype=Name.Form, BBox=[0, 0, 200, 200], **entries)


def make_xmp(pdf, conformance="B"):
    with pdf.open_metadata(set_pikepdf_as_editor=False) as metadata:
        metadata["pdfaid:part"], metadata["pdfaid:conformance"] = "2", conformance
        metadata["dc:title"] = SECRET


def dump_objects(content):
    """Return every object of a PDF, decrypted and decompressed."""
    with pikepdf.open(io.BytesIO(content)) as pdf:
        pieces = [pdf.trailer.unparse(resolved=True)]
        for each in pdf.objects:
            if isinstance(each, pikepdf.Stream):
                is_image = each.get("/Subtype") == Name.Image
                pieces += [each.stream_dict.unparse(), b"" if is_image else each.read_bytes()]
            elif isinstance(each, pikepdf.Object):
                pieces.append(each.unparse(resolved=True))
        return b"\n".join(pieces).decode("latin-1")


def render_page(content, index=0):
    with open_document(content) as document:
        return document.page(index).grey


@pytest.fixture
def cut_part(tmp_path):
    def cut_part(pdf, span=slice(0, 1), **save_options):
        pdf.save(tmp_path / "stack", **save_options)
        cut(tmp_path / "stack", len(pdf.pages), {tmp_path / "part": span})
        return (tmp_path / "stack").read_bytes(), (tmp_path / "part").read_bytes()

    return cut_part


def add_sibling_field(pdf):
    add_field_group(pdf, {"T": "a", "V": "own"}, {"T": "b", "V": SECRET}, FT=Name.Tx)


def add_inherited_value(pdf):
    add_field_group(pdf, {"T": "a", "V": "own"}, {"T": "b"}, FT=Name.Tx, V=SECRET)


def add_radio_group(pdf):
    first, second = (
        {"AP": Dictionary(N=Dictionary({state: make_form(pdf, b"")})), "AS": Name.Off}
        for state in ("/Own", "/SECRET")
    )
    add_field_group(pdf, first, second, FT=Name.Btn, Ff=1 << 15, V=Name.SECRET, Opt=["a", SECRET])


def add_signature(pdf):
    pdf.Root.Secret = SECRET
    signature = Dictionary(Type=Name.Sig, Reference=[Dictionary(Data=pdf.Root)])
    field = add_annotation(pdf, 0, Name.Widget, FT=Name.Sig, T="signed", V=signature)
    pdf.Root.AcroForm = Dictionary(Fields=[field], XFA=pdf.make_stream(b"SECRET"))


def add_reply(pdf):
    comment = add_annotation(pdf, 1, Name.Text, Contents=SECRET)
    add_annotation(pdf, 0, Name.Text, Contents="own", IRT=comment)


def add_form_action(pdf):
    field = add_annotation(pdf, 1, Name.Widget, FT=Name.Tx, T="b", V=SECRET)
    pdf.Root.AcroForm = Dictionary(Fields=[field])
    add_annotation(pdf, 0, Name.Link, A=Dictionary(S=Name.ResetForm, Fields=[field]))


def add_named_destination(pdf):
    pdf.Root.Dests = Dictionary(SECRET=[pdf.pages[1].obj, Name.Fit])
    add_annotation(pdf, 0, Name.Link, Dest=Name.SECRET)


def add_structure_destination(pdf):
    root = pdf.Root.StructTreeRoot = pdf.make_indirect(Dictionary(Type=Name.StructTreeRoot))
    root.K = [pdf.make_indirect(Dictionary(S=Name.P, P=root, Alt=alt)) for alt in ("own", SECRET)]
    action = Dictionary(S=Name.GoTo, D=[pdf.pages[0].obj, Name.Fit], SD=[root.K[0], Name.Fit])
    add_annotation(pdf, 0, Name.Link, A=action)


def add_article_thread(pdf):
    thread = pdf.make_indirect(Dictionary(I=Dictionary(Title=SECRET)))
    pdf.pages[0].B = [pdf.make_indirect(Dictionary(T=thread))]


def add_private_data(pdf):
    private = Dictionary(Editor=Dictionary(Private=pdf.make_stream(b"SECRET")))
    form = make_form(pdf, b"", PieceInfo=private, Metadata=pdf.make_stream(b"SECRET"))
    page = pdf.pages[0]
    page.PieceInfo, page.Resources.XObject = private, Dictionary(F=form)
    page.Contents = pdf.make_stream(b"/F Do")


def add_shared_resources(pdf):
    tiling = {"PatternType": 1, "PaintType": 1, "TilingType": 1, "XStep": 200, "YStep": 200}
    shared = pdf.make_indirect(Dictionary())
    own_pattern = make_form(pdf, b"/Own Do", Resources=shared, **tiling)
    shared.Pattern = Dictionary(Own=own_pattern, Other=make_form(pdf, **tiling))
    shared.XObject = Dictionary(Own=make_form(pdf, b"50 50 90 90 re f"), Other=make_form(pdf))
    shared.ExtGState = Dictionary(Own=Dictionary(SMask=Dictionary(G=make_form(pdf))))
    shared.Properties = Dictionary(Other=Dictionary(ActualText=SECRET))
    pdf.pages[0].Contents = pdf.make_stream(b"/Pattern cs /Own scn 0 0 200 200 re f")
    pdf.pages[0].Resources = pdf.pages[1].Resources = shared


def add_shared_appearance_resources(pdf):
    forms = Dictionary(Own=make_form(pdf, b"50 50 90 90 re f"), Other=make_form(pdf))
    appearance = make_form(pdf, b"/Own Do", Resources=Dictionary(XObject=forms))
    add_annotation(pdf, 0, Name.Stamp, AP=Dictionary(N=appearance))


def add_layers(pdf):
    own, other = (pdf.make_indirect(Dictionary(Type=Name.OCG, Name=n)) for n in ("own", SECRET))
    view = Dictionary(OFF=[own, other], Order=[own, [SECRET, other]])
    pdf.Root.OCProperties = Dictionary(OCGs=[own, other], D=view)
    pdf.pages[0].Resources.Properties = Dictionary(Own=own, Other=other)
    pdf.pages[0].Contents = pdf.make_stream(b"/OC /Own BDC 0 0 200 100 re f EMC")


def add_document_metadata(pdf):
    make_xmp(pdf)
    pdf.pages[0].Metadata = pdf.Root.Metadata
    pdf.attachments["invoice.xml"] = b"SECRET"
    pdf.pages[0].AF = [pdf.attachments["invoice.xml"].obj]


@pytest.mark.parametrize(
    "add_feature",
    [
        add_sibling_field,
        add_inherited_value,
        add_radio_group,
        add_signature,
        add_reply,
        add_form_action,
        add_named_destination,
        add_structure_destination,
        add_article_thread,
        add_private_data,
        add_shared_resources,
        add_shared_appearance_resources,
        add_layers,
        add_document_metadata,
    ],
)
def test_a_part_looks_the_same_and_holds_nothing_of_other_pages(cut_part, add_feature):
    add_feature(pdf := make_stack())
    stack, part = cut_part(pdf)
    assert SECRET not in dump_objects(part)
    assert np.array_equal(render_page(part), render_page(stack))


def test_a_form_without_resources_keeps_those_of_each_page(cut_part):
    pdf = make_stack()
    shared = make_form(pdf, b"/Own Do")
    for index, page in enumerate(pdf.pages):
        own = make_form(pdf, b"%d 50 40 40 re f" % (index * 90))
        page.Resources.XObject = Dictionary(Shared=shared, Own=own)
        page.Contents = pdf.make_stream(b"/Shared Do")
    stack, part = cut_part(pdf, slice(0, 2))
    assert np.array_equal(render_page(part, 1), render_page(stack, 1))


def test_links_within_a_part_and_to_the_web_still_work(cut_part):
    pdf = make_stack(4)
    names = pikepdf.NameTree.new(pdf)
    names["last"] = Array([pdf.pages[3].obj, Name.XYZ, 0, 100.5, None])
    pdf.Root.Names = Dictionary(Dests=names.obj)
    add_annotation(pdf, 2, Name.Link, Dest="last")
    add_annotation(pdf, 2, Name.Link, A=Dictionary(S=Name.URI, URI="https://acme.example/"))
    with pikepdf.open(io.BytesIO(cut_part(pdf, slice(2, 4))[1])) as part:
        internal, external = part.pages[0].Annots
        assert internal.A.D[0].objgen == part.pages[1].objgen
        assert external.A.URI == "https://acme.example/"


@pytest.mark.parametrize("revision", [3, 4, 6])
def test_a_part_keeps_the_owner_password_and_permissions(cut_part, revision):
    allow, is_aes = pikepdf.Permissions(extract=False), revision > 3
    encryption = pikepdf.Encryption(
        owner="key", R=revision, allow=allow, aes=is_aes, metadata=is_aes
    )
    stack, content = cut_part(make_stack(), encryption=encryption)
    with pikepdf.open(io.BytesIO(content)) as part:
        assert part.is_encrypted
        assert not part.allow.extract
    with pikepdf.open(io.BytesIO(content), password="key") as part:
        assert part.owner_password_matched
    assert np.array_equal(render_page(content), render_page(stack))


@pytest.mark.parametrize(("level", "expected"), [("B", "2B"), ("U", "2U"), ("A", "2B")])
def test_a_part_keeps_the_pdfa_level_that_it_can_meet(cut_part, level, expected):
    make_xmp(pdf := make_stack(), level)
    profile = pdf.make_stream(b"profile", N=3)
    pdf.Root.OutputIntents = [Dictionary(S=Name.GTS_PDFA1, DestOutputProfile=profile)]
    with pikepdf.open(io.BytesIO(cut_part(pdf)[1])) as part:
        assert part.open_metadata().pdfa_status == expected
        assert part.Root.OutputIntents[0].DestOutputProfile.read_bytes() == b"profile"


def test_a_cycle_of_fields_is_not_cut(cut_part):
    add_sibling_field(pdf := make_stack())
    group = pdf.Root.AcroForm.Fields[0]
    group.Parent = group.Kids[0]
    with pytest.raises(UnreadableError, match="its own ancestor"):
        cut_part(pdf)


@pytest.mark.parametrize("prefix", [b"", b"x" * 5000], ids=["clean", "prefixed"])
def test_the_watcher_files_each_part_with_only_its_own_form_values(room, prefix):
    room.rules("split = true\n" + INBOX + BY_SENDER)
    pdf = pikepdf.open(io.BytesIO(saved([headed(ALDER), headed(KESTREL)], "PDF")))
    add_sibling_field(pdf)
    pdf.save(stack := io.BytesIO(), encryption=pikepdf.Encryption(owner="key"))
    room.drop("scan.pdf", prefix + stack.getvalue())
    room.once()
    parts = room.files("out")
    first, second = parts[f"{ALDER}/scan page 1.pdf"], parts[f"{KESTREL}/scan page 2.pdf"]
    assert SECRET not in dump_objects(first)
    assert "(own)" not in dump_objects(second)
    with pikepdf.open(io.BytesIO(second)) as part:
        assert [field.V for field in part.Root.AcroForm.Fields[0].Kids] == [SECRET]
    assert pypdfium2.raw.FPDF_GetSecurityHandlerRevision(pypdfium2.PdfDocument(first)) == 6


def test_a_tiff_part_has_no_tags_or_thumbnails_of_the_stack(tmp_path):
    pages = [
        Image.new("L", size, tone) for size, tone in [((80, 80), 1), ((8, 8), 2), ((80, 80), 3)]
    ]
    described = {269: SECRET, 270: SECRET, 700: b"SECRET", 37679: b"SECRET", 297: (2, 3)}
    (tmp_path / "pages").write_bytes(saved(pages, "TIFF", tiffinfo=described, dpi=(200, 100)))
    directories = tifftools.read_tiff(tmp_path / "pages")["ifds"]
    directories[1]["tags"][254] = {"datatype": tifftools.Datatype.LONG, "data": [1]}
    tifftools.write_tiff(directories, tmp_path / "stack")
    cut(tmp_path / "stack", 2, {tmp_path / "part": slice(1, 2)})
    assert b"SECRET" not in (tmp_path / "part").read_bytes()
    with Image.open(tmp_path / "part") as part:
        assert part.n_frames == 1
        assert part.tobytes() == pages[2].tobytes()
        assert part.info["dpi"] == (200, 100)
        assert part.tag_v2[297] == (0, 1)


def test_a_tiff_without_byte_counts_is_not_cut_into_empty_parts(data, tmp_path):
    with pytest.raises(UnreadableError, match="byte counts are 0"):
        cut(data / "formats/tiff-g4-stripbytecounts0.tif", 1, {tmp_path / "part": slice(0, 1)})
