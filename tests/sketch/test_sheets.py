"""Engineering drawings as DXF, as PDF and as scans."""

import io

import numpy as np
import pytest

from sketchretrieval import InputError, Sketch
from sketchretrieval.sketch.figures import figures
from sketchretrieval.sketch.files import SeveralPages
from sketchretrieval.sketch.lines import extent
from tests.sketch.likeness import OUTLINE, PLATE, assert_reads_as, box, circle

SIDE = box(160, 0, 176, 80)
VIEWS = [*PLATE, SIDE]
BORDER = [box(-50, -40, 227, 150), *(box(x, y, x + 50, y + 10) for x in (127, 177) for y in (120, 130, 140))]
TITLES = [(f"Drawn by {x} {y}", (x + 3, y + 7)) for x in (127, 177) for y in (120, 130, 140)]
HATCHING = [np.array([(160, y), (176, y + 16)], float) for y in range(2, 64, 4)]
HELPERS = [[(0, -2), (0, -17)], [(120, -2), (120, -17)], [(0, -15), (120, -15)]]
HELPERS += [[(-2, 0), (-17, 0)], [(-2, 80), (-17, 80)], [(-15, 0), (-15, 80)], [(8, 40), (48, 40)]]
ARROWS = [[(0, -15), (3, -15.5), (3, -14.5)], [(120, -15), (117, -15.5), (117, -14.5)]]
ARROWS += [[(-15, 0), (-15.5, 3), (-14.5, 3)], [(-15, 80), (-15.5, 77), (-14.5, 77)]]


def size_of(sketch):
    return extent(figures(sketch.strokes)[0]) * sketch.unit


def pdf(*pages, turn=0):
    """A4 pages, each given as operators in millimetres with y down."""
    kids = " ".join(f"{3 + 2 * i} 0 R" for i in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for page in pages:
        font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 842 595]/Rotate {turn}{font}/Contents {len(objects) + 2} 0 R>>"
        )
        content = f"2.83465 0 0 -2.83465 170 453 cm {page}"
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def traced(strokes, paint):
    return " ".join(
        " ".join(f"{x:.3f} {y:.3f} {'l' if i else 'm'}" for i, (x, y) in enumerate(s)) + f" {paint}" for s in strokes
    )


def sheet(bold=0.5, numbers=("240", "160"), framed=True):
    notes = [*TITLES * framed, (numbers[0], (57, -16)), (numbers[1], (-21, 41))]
    writing = " ".join(f"BT /F 3 Tf 1 0 0 -1 {x} {y} Tm ({text}) Tj ET" for text, (x, y) in notes)
    fine = traced([*HATCHING, *HELPERS], "S")
    return f"{bold} w {traced(VIEWS + BORDER * framed, 'S')} 0.25 w {fine} {traced(ARROWS, 'f')} {writing}"


@pytest.fixture
def pdfium():
    return pytest.importorskip("pypdfium2")


@pytest.mark.parametrize("options", [{}, {"bold": 0.25}, {"framed": False}], ids=["two pens", "one pen", "no frame"])
def test_a_pdf_sheet_gives_its_views_at_the_size_of_its_dimensions(pdfium, options):
    sketch = Sketch.from_bytes(pdf(sheet(**options)), ".pdf")
    assert_reads_as(sketch, VIEWS)
    assert size_of(sketch) == pytest.approx((240, 160), rel=0.01)


def test_dimensions_in_inches_and_dimensions_that_disagree(pdfium):
    assert size_of(Sketch.from_bytes(pdf(sheet(numbers=("4.724", "3.150"))), ".pdf"))[0] == pytest.approx(120, rel=0.01)
    assert Sketch.from_bytes(pdf(sheet(numbers=("153", "507"))), ".pdf").unit is None


def test_a_turned_page_is_read_as_it_is_shown(pdfium):
    assert_reads_as(Sketch.from_bytes(pdf(sheet(), turn=90), ".pdf"), [s[:, ::-1] * (-1, 1) for s in VIEWS])


def test_a_sheet_that_is_placed_on_another_page(pdfium):
    source, target, data = pdfium.PdfDocument(pdf(sheet())), pdfium.PdfDocument.new(), io.BytesIO()
    form, page = source.page_as_xobject(0, target).as_pageobject(), target.new_page(600, 500)
    form.transform(pdfium.PdfMatrix().scale(0.5, 0.5).translate(150, 170))
    page.insert_obj(form)
    page.gen_content()
    target.save(data)
    assert_reads_as(Sketch.from_bytes(data.getvalue(), ".pdf"), VIEWS)


def test_a_pdf_of_several_pages_asks_which(pdfium, tmp_path):
    path = tmp_path / "set.PDF"
    path.write_bytes(pdf(sheet(), traced([OUTLINE], "S"), ""))
    with pytest.raises(SeveralPages, match=r"set\.PDF: it has 3 pages") as refusal:
        Sketch.load(path)
    assert (refusal.value.code, refusal.value.pages) == ("several pages", 3)
    assert_reads_as(Sketch.load(path, page=2), [OUTLINE])
    for page, cause in ((3, "blank"), (4, "no page 4"), (0, "no page 0")):
        with pytest.raises(InputError, match=cause):
            Sketch.load(path, page)


@pytest.mark.parametrize("form", ["PNG", "PDF"])
def test_a_scanned_sheet_gives_its_views(pdfium, form):
    pytest.importorskip("cv2")
    scan, data = pdfium.PdfDocument(pdf(sheet()))[0].render(2.2).to_pil(), io.BytesIO()
    scan.rotate(0.4, 3, fillcolor="white").save(data, form, resolution=160)
    assert_reads_as(Sketch.from_bytes(data.getvalue(), f".{form.lower()}"), VIEWS)


@pytest.fixture
def document():
    return pytest.importorskip("ezdxf").new(units=4, setup=["linetypes"])


def draw(layout, strokes, scale=1.0, **attributes):
    for stroke in strokes:
        layout.add_lwpolyline(np.multiply(stroke, (scale, -scale)).tolist(), dxfattribs=attributes)


def loaded(document, path, page=None, **options):
    document.saveas(path / "part.dxf", **options)
    return Sketch.load(path / "part.dxf", page)


@pytest.mark.parametrize(("units", "scale"), [(4, 1), (1, 1 / 25.4), (5, 0.1), (6, 0.001), (6, 1), (0, 1)])
def test_a_dxf_has_its_size_in_any_unit(document, tmp_path, units, scale):
    document.header["$INSUNITS"] = units
    draw(document.modelspace(), PLATE, scale)
    sketch = loaded(document, tmp_path, fmt="bin" if units == 5 else "asc")
    assert_reads_as(sketch, PLATE)
    assert size_of(sketch) == pytest.approx((120, 80))


def test_line_ends_and_trailing_spaces_change_nothing(document, tmp_path):
    draw(document.modelspace(), PLATE)
    loaded(document, tmp_path)
    assert_reads_as(Sketch.from_bytes(b" \r".join((tmp_path / "part.dxf").read_bytes().splitlines()), ".dxf"), PLATE)


def test_blocks_splines_arcs_and_mirrored_circles(document, tmp_path):
    model = document.modelspace()
    draw(model, PLATE[:2])
    model.add_spline(circle(28, -40, 16)[::2].tolist())
    document.blocks.new("half").add_arc((0, 0), 1, 0, 180)
    hole = document.blocks.new("hole")
    hole.add_blockref("half", (0, 0))
    hole.add_blockref("half", (0, 0), {"yscale": -1})
    model.add_blockref("hole", (10, -70), {"xscale": 4, "yscale": 4}).grid((2, 1), (62, 0))
    for y in (-8, -70):
        model.add_circle((-80, y), 4, {"extrusion": (0, 0, -1)})
    assert_reads_as(loaded(document, tmp_path), PLATE)


def test_what_only_annotates_a_dxf_is_left_out(document, tmp_path):
    model = document.modelspace()
    draw(model, VIEWS + BORDER)
    for text, (x, y) in TITLES:
        model.add_mtext(text).set_location((x, -y))
    model.add_linear_dim((0, 15), (0, 0), (120, 0), override={"dimlfac": 2}).render()
    model.add_hatch().paths.add_polyline_path((SIDE * (1, -1)).tolist())
    document.layers.add("old").off()
    document.layers.add("axes", linetype="CENTER")
    for layer in ("old", "axes", "Part_DIMS"):
        draw(model, [circle(60, 40, 55)], layer=layer)
    draw(model, HATCHING + HELPERS)
    sketch = loaded(document, tmp_path)
    assert_reads_as(sketch, VIEWS)
    assert size_of(sketch) == pytest.approx((240, 160))


def test_paper_space_is_read_where_the_model_is_empty(document, tmp_path):
    draw(document.layout("Layout1"), PLATE)
    assert_reads_as(loaded(document, tmp_path), PLATE)
    draw(document.layouts.new("Second"), [OUTLINE])
    with pytest.raises(SeveralPages):
        loaded(document, tmp_path)
    assert_reads_as(loaded(document, tmp_path, 2), [OUTLINE])
    draw(document.modelspace(), VIEWS)
    assert_reads_as(loaded(document, tmp_path), VIEWS)


def test_refusals_of_a_dxf(document, tmp_path):
    with pytest.raises(InputError, match="no lines"):
        loaded(document, tmp_path)
    document.blocks.new("itself").add_blockref("itself", (1, 0))
    document.modelspace().add_blockref("itself", (0, 0))
    with pytest.raises(InputError, match="limit"):
        loaded(document, tmp_path)
    for data, cause in ((b"AC1032\0\0", "DWG"), (b"a shopping list\nmilk\n", "not a DXF")):
        with pytest.raises(InputError, match=cause):
            Sketch.from_bytes(data, ".dxf")


def test_a_damaged_pdf_is_refused(pdfium):
    with pytest.raises(InputError, match="damaged"):
        Sketch.from_bytes(pdf(sheet())[:60], ".pdf")
