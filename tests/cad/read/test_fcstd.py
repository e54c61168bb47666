"""What counts as a part in a FreeCAD document, and where its geometry lies."""

import math
import re
import sys
import zipfile

import FreeCAD
import Mesh
import numpy as np
import Part
import pytest
from FreeCAD import Placement, Rotation, Vector
from pytest import approx

from sketchretrieval import limits
from sketchretrieval.cad import archive, pieces
from sketchretrieval.cad.read import formats
from sketchretrieval.cad.samples.model import Model
from sketchretrieval.cad.samples.profiles import circle, rectangle
from sketchretrieval.errors import InputError

PLATE = 40 * 30 * 5 - math.pi * 16 * 5
TURN = Placement(Vector(5, 6, 7), Rotation(Vector(1, 2, 3), 40))


def link(document, target, name="Link", **settings):
    obj = document.addObject("App::Link", name)
    obj.LinkedObject = target
    for key, value in settings.items():
        setattr(obj, key, value)
    return obj


def expected(obj):
    """The corners and the volume that FreeCAD has for an object."""
    obj.Document.recompute()
    shape = Part.getShape(obj)
    box = shape.optimalBoundingBox(False, False)
    return [box.XMin, box.YMin, box.ZMin, box.XMax, box.YMax, box.ZMax], sum(abs(one.Volume) for one in shape.Solids)


def assert_reads_as(path, name, corners, volume):
    facts, mesh, *_ = next(reading for reading in formats.read(path) if reading.facts.object == name)
    assert [*mesh.vertices.min(axis=0), *mesh.vertices.max(axis=0)] == approx(corners, abs=1e-4)
    assert facts.size == approx(np.subtract(corners[3:], corners[:3]), abs=1e-4)
    assert facts.volume == approx(volume)


def test_a_body_is_one_part_with_its_author_and_licence(doc, plate, save, facts):
    model = plate(doc, "Пластина 板")
    model.along(doc.Pocket, 2, 0.001)
    model.body.newObject("PartDesign::Plane", "Datum")
    doc.LinearPattern.Length, doc.LinearPattern.Reversed = 20, True
    doc.CreatedBy, doc.License = "A. Maker", "CC-BY 4.0"
    (part,) = facts(save(doc, "ネジ/板 é.FCSTD")).values()
    assert (part.object, part.label, part.kind) == ("Body", "Пластина 板", "body")
    assert (part.author, part.licence) == ("A. Maker", "CC-BY 4.0")
    assert part.size == approx((40, 30, 5))
    assert part.volume == approx(PLATE - math.pi * 16 * 5)


def test_operands_are_not_parts_but_hidden_results_are(doc, box, plate, save, facts):
    cut = doc.addObject("Part::Cut", "Cut")
    cut.Base, cut.Tool = box(doc), box(doc, "Tool", (10, 20, 10))
    plate(doc).body.Visibility = False
    box(doc, "Spare", (1, 2, 3)).Visibility = False
    volumes = {name: part.volume for name, part in facts(save(doc)).items()}
    assert volumes == approx({"Cut": 4000, "Body": PLATE, "Spare": 6})


def test_a_failed_operation_spends_nothing(doc, box, save, facts):
    doc.addObject("Part::Cut", "Cut").Base = box(doc)
    assert list(facts(save(doc))) == ["Box"]


def test_a_mirror_image_and_its_original_are_two_parts(doc, plate, save, facts):
    doc.addObject("Part::Mirroring", "Mirror").Source = plate(doc).body
    assert set(facts(save(doc))) == {"Body", "Mirror"}


def test_a_body_that_another_is_built_on_is_a_step(doc, plate, save, facts):
    base = plate(doc).body
    doc.addObject("PartDesign::Body", "Second").BaseFeature = base
    assert list(facts(save(doc))) == ["Second"]


def test_a_solid_whose_work_went_on_in_a_plain_copy_is_a_step(doc, box, save, facts):
    first = box(doc)
    doc.recompute()
    first.Visibility = False
    cut = doc.addObject("Part::Cut", "Cut")
    cut.Base, cut.Tool = Part.show(first.Shape, "Copy"), box(doc, "Tool", (1, 1, 1))
    assert list(facts(save(doc))) == ["Cut"]


def test_a_container_is_a_part_beside_its_components(doc, box, save, facts):
    outer, inner = doc.addObject("App::Part", "Outer"), doc.addObject("App::Part", "Inner")
    inner.addObjects([box(doc, "A"), box(doc, "B", at=(50, 0, 0)), box(doc, "Hidden", at=(500, 0, 0))])
    folder = doc.addObject("App::DocumentObjectGroup", "Folder")
    outer.addObjects([inner, folder])
    folder.addObject(box(doc, "C", (1, 2, 3), (0, -40, 0)))
    doc.Hidden.Visibility = False
    inner.Placement = outer.Placement = TURN
    corners, _ = expected(outer)  # FreeCAD counts what is in a folder twice.
    path = save(doc)
    assert_reads_as(path, "Outer", corners, 12006)
    found = facts(path)
    assert set(found) == {"Outer", "Inner", "A", "B", "C", "Hidden"}
    assert (found["Outer"].kind, set(found["Outer"].uses)) == ("assembly", {("", n) for n in ("Inner", "A", "B", "C")})


def test_a_wrapper_or_a_plain_link_is_no_new_part(doc, plate, save, facts):
    body = plate(doc).body
    doc.addObject("App::Part", "Wrapper").addObject(body)
    link(doc, body, Placement=TURN)
    assert list(facts(save(doc))) == ["Body"]


@pytest.mark.parametrize(
    "settings",
    [
        {"Placement": TURN},
        {"Placement": TURN, "LinkTransform": True},
        {"Scale": 2.0},
        {"ScaleVector": Vector(-1, -1, -1)},
        {"ElementCount": 3, "Placement": TURN},
        {"ShowElement": False, "ElementCount": 2, "PlacementList": [TURN, TURN * TURN]},
        {"ShowElement": False, "ElementCount": 2, "ScaleList": [(1, 1, 1), (3, 3, 3)]},
    ],
    ids=str,
)
def test_links_lie_where_freecad_puts_them(doc, box, save, settings):
    target = box(doc, at=(100, 0, 0))
    whole = doc.addObject("App::Part", "Whole")
    whole.addObjects(
        [link(doc, link(doc, target, "First", **settings), LinkTransform=True), box(doc, "Dot", (1, 1, 1))]
    )
    corners, volume = expected(whole)
    assert_reads_as(save(doc), "Whole", corners, volume)


def test_a_link_to_a_mirrored_link_is_mirrored_too(doc, box, save):
    mirrored = link(doc, box(doc), "Mirrored", ScaleVector=Vector(1, 1, -1), Placement=TURN)
    link(
        doc,
        mirrored,
        ShowElement=False,
        ElementCount=2,
        PlacementList=[Placement(), Placement(Vector(50, 0, 0), Rotation())],
    )
    assert_reads_as(save(doc), "Link", [0, 0, -30, 60, 20, 0], 12000)


def test_a_link_into_a_container_follows_its_path(doc, box, save):
    shelf = doc.addObject("App::Part", "LibraryState")
    shelf.addObjects([box(doc, at=(100, 0, 0)), box(doc, "Other")])
    shelf.Placement = TURN
    whole = doc.addObject("App::Part", "Whole")
    whole.addObjects([link(doc, (shelf, "Box."), LinkTransform=True), box(doc, "Dot", (1, 1, 1))])
    corners, volume = expected(whole)
    assert_reads_as(save(doc), "Whole", corners, volume)


def test_a_hidden_element_of_an_array_is_left_out(doc, box, save, facts):
    places = [Placement(Vector(x, 0, 0), Rotation()) for x in (0, 20, 100)]
    link(doc, box(doc), ShowElement=False, ElementCount=3, PlacementList=places).setElementVisible("2", False)
    array = facts(save(doc))["Link"]
    assert (array.size, array.volume) == (approx((30, 20, 30)), approx(12000))


def test_a_draft_link_array_stores_no_shape_and_is_read(doc, box, save):
    import Draft

    array = Draft.make_polar_array(box(doc, at=(50, 0, 0)), 5, use_link=True)
    name, (corners, volume) = array.Name, expected(array)
    assert_reads_as(save(doc), name, corners, volume)


@pytest.fixture
def linked_files(doc, box, tmp_path, save):
    doc.recompute([box(doc)])
    (tmp_path / "parts").mkdir()
    doc.saveAs(str(tmp_path / "parts" / "block.FCStd"))
    top = FreeCAD.newDocument()
    top.saveAs(str(tmp_path / "top.FCStd"))
    far = Placement(Vector(40, 0, 0), Rotation())
    top.addObject("App::Part", "Whole").addObjects([link(top, doc.Box), link(top, doc.Box, Placement=far)])
    return save(top, "top.FCStd"), tmp_path / "parts" / "block.FCStd"


def test_links_to_other_files_are_followed_and_listed(linked_files, facts):
    (whole,) = facts(linked_files[0]).values()
    assert (whole.size, whole.volume) == (approx((50, 20, 30)), approx(12000))
    assert whole.uses == (("parts/block.FCStd", "Box"),)


def test_a_missing_linked_file_is_named(linked_files):
    linked_files[1].unlink()
    with pytest.raises(InputError, match=r"links to block\.FCStd: it is missing"):
        formats.read(linked_files[0])


def test_a_file_cannot_claim_to_lie_on_another_computer(doc, box, save):
    box(doc)
    path = save(doc)
    with zipfile.ZipFile(path, "a") as packed:
        packed.comment = archive.ORIGIN + b"//localhost/share/part.FCStd"
    assert archive.Archive.read(path).path == path


def test_links_in_a_circle_are_refused(doc, box, save, rewrite):
    link(doc, box(doc))
    loop = (b'name="Box"/>', b'name="Link"/>')
    path = rewrite(save(doc), lambda members: members | {"Document.xml": members["Document.xml"].replace(*loop)})
    with pytest.raises(InputError, match="circle"):
        formats.read(path)


def test_arrays_of_arrays_stop_at_the_limit(doc, box, save):
    top = box(doc)
    for _ in range(3):
        top = link(doc, top, ShowElement=False, ElementCount=50)
    with pytest.raises(InputError, match=f"125,000 components, and the limit is {limits.COMPONENTS:,}"):
        formats.read(save(doc))


def test_no_module_that_a_file_names_is_imported(doc, save, facts, rewrite, tmp_path, monkeypatch):
    (tmp_path / "absent_workbench.py").write_text("class Gear: pass")
    monkeypatch.syspath_prepend(tmp_path)
    gear = doc.addObject("Part::FeaturePython", "Gear")
    gear.Shape = Part.makeBox(2, 3, 4)
    proxy = b'<Python value="bnVsbA==" encoded="yes" module="absent_workbench" class="Gear"/>'
    path = rewrite(save(doc), lambda m: m | {"Document.xml": re.sub(rb"<Python .*/>", proxy, m["Document.xml"])})
    before = set(FreeCAD.listDocuments())
    assert facts(path)["Gear"].volume == approx(24)
    assert "absent_workbench" not in sys.modules
    assert set(FreeCAD.listDocuments()) == before


def test_a_file_from_before_bodies(tmp_path, facts, rewrite, doc, save):
    """Version 0.15: no Body, the sketch's support as the base, and visibility only in the view data."""

    def entry(name, *properties):
        shape = f'<Property name="Shape" type="Part::PropertyPartShape"><Part file="{name}.brp"/></Property>'
        return f'<Object name="{name}"><Properties>{shape}{"".join(properties)}</Properties></Object>'

    def refers(prop, tag, name):
        return f'<Property name="{prop}" type="App::Property{tag}"><{tag} value="{name}"/></Property>'

    types = {"Pad": "PartDesign::Pad", "Sketch": "Sketcher::SketchObject", "Pocket": "PartDesign::Pocket"}
    types |= {"Row": "PartDesign::LinearPattern", "Face": "Part::Plane"}
    listed = "".join(f'<Object type="{type_}" name="{name}"/>' for name, type_ in types.items())
    data = entry("Pad") + entry("Sketch", refers("Support", "LinkSub", "Pad")) + entry("Face")
    data += entry("Pocket", refers("Sketch", "Link", "Sketch")) + entry("Row", refers("Originals", "Link", "Pocket"))
    hidden = '<Properties><Property name="Visibility"><Bool value="false"/></Property></Properties>'
    members = {
        "Document.xml": f"<Document><Objects>{listed}</Objects><ObjectData>{data}</ObjectData></Document>",
        "GuiDocument.xml": f'<Document><ViewProviderData><ViewProvider name="Face">{hidden}</ViewProvider>'
        "</ViewProviderData></Document>",
        "Face.brp": Part.makePlane(9, 9).exportBrepToString(),
    }
    members |= {
        f"{name}.brp": Part.makeBox(1, 1, n).exportBrepToString() for n, name in enumerate(("Row", "Pocket", "Pad"), 1)
    }
    found = facts(rewrite(save(doc), lambda _: members))
    assert {name: part.volume for name, part in found.items()} == approx({"Row": 1})


def test_shapes_stored_as_binary(doc, box, save, facts, rewrite, tmp_path):
    box(doc)
    Part.makeBox(2, 3, 4).exportBinary(str(tmp_path / "shape.bin"))

    def to_binary(members):
        document = re.sub(rb'file="[^"]*\.brp"', b'file="shape.bin"', members["Document.xml"])
        return {"Document.xml": document, "shape.bin": (tmp_path / "shape.bin").read_bytes()}

    assert facts(rewrite(save(doc), to_binary))["Box"].size == approx((2, 3, 4))


def test_a_mesh_keeps_its_placement(doc, save):
    obj = doc.addObject("Mesh::Feature", "Scan")
    obj.Mesh = Mesh.createBox(2, 4, 6)
    obj.Placement = Placement(Vector(10, 0, 0), Rotation(Vector(0, 0, 1), 90))
    path = save(doc)
    assert_reads_as(path, "Scan", [8, -1, -3, 12, 1, 3], 48)
    assert formats.read(path)[0].facts.kind == "mesh"


def test_a_surface_has_no_volume(doc, save, facts):
    Part.show(Part.makeCylinder(5, 9).Faces[0], "Sleeve")
    sleeve = facts(save(doc))["Sleeve"]
    assert (sleeve.kind, sleeve.volume, sleeve.size) == ("surface", 0, approx((10, 10, 9)))


def test_a_drawing_is_a_flat_part_only_where_there_is_nothing_else(doc, box, save, facts):
    sketch = doc.addObject("Sketcher::SketchObject", "Outline")
    rectangle(30, 20)(sketch)
    circle(10)(sketch)
    path = save(doc)
    assert facts(path)["Outline"].size == approx((30, 20, 0))
    again = FreeCAD.openDocument(str(path))
    box(again)
    assert list(facts(save(again))) == ["Box"]


@pytest.mark.parametrize(
    ("type_", "reason"),
    [(None, "document is empty"), ("PartDesign::Body", "stores no shape"), ("Spreadsheet::Sheet", "holds no solid")],
)
def test_a_file_without_a_shape_says_why(doc, save, type_, reason):
    if type_:
        doc.addObject(type_)
    with pytest.raises(InputError, match=reason):
        formats.read(save(doc))


@pytest.mark.parametrize("far", [0, 1e7])
def test_the_size_is_the_true_surface_not_the_mesh(doc, save, far):
    Part.show(Part.makeTorus(20, 3, Vector(far, 0, 0), Vector(0, 1, 1)))
    ((facts, mesh, *_),) = formats.read(save(doc))
    assert facts.size == approx((46, 40 / math.sqrt(2) + 6, 40 / math.sqrt(2) + 6), abs=0.02)
    assert np.ptp(mesh.vertices, axis=0) == approx(facts.size, abs=0.3)


def test_round_faces_are_smooth_and_many_holes_are_cheap(doc, save, monkeypatch):
    monkeypatch.setattr(pieces, "HOLES", 15)
    Model(doc, "Rod").pad("Rod", 500, circle(2))
    holes = [Part.Wire(Part.makeCircle(1, Vector(5 + 4 * (n % 30), 5 + 4 * (n // 30)))) for n in range(30)]
    sheet = Part.makeFace([Part.makePlane(130, 90).OuterWire, *holes], "Part::FaceMakerCheese")
    Part.show(sheet.extrude(Vector(0, 0, 1)), "Sieve")
    rod, sieve = (reading.mesh for reading in formats.read(save(doc)))
    assert len(rod.vertices) / 2 > 360 / 30
    assert len(sieve.vertices) / 2 / 30 < 8
