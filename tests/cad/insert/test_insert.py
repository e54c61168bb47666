"""Copy, link and shape."""

import math
import re

import FreeCAD
import Part
import pytest
import Sketcher
import trimesh
from FreeCAD import Vector
from pytest import approx

from sketchretrieval.cad import live, source
from sketchretrieval.cad.insert.insert import insert, open_source
from sketchretrieval.cad.samples.model import Model
from sketchretrieval.cad.samples.profiles import rectangle
from sketchretrieval.digest import file_digest
from sketchretrieval.errors import InputError

MODES = ("copy", "link", "shape")
AREA = 40 * 30 - math.pi * 16


@pytest.fixture
def target(tmp_path):
    document = FreeCAD.newDocument("Target")
    document.saveAs(str(tmp_path / "target.FCStd"))
    return document


@pytest.fixture
def driven(doc, plate, box, save, indexed):
    """A plate whose thickness comes from a spreadsheet, in a file that also holds other things."""
    sheet = doc.addObject("Spreadsheet::Sheet", "Spreadsheet")
    sheet.Label = "Sizes"
    sheet.set("A1", "5")
    sheet.setAlias("A1", "thickness")
    doc.recompute()
    plate(doc)
    doc.Pad.setExpression("Length", "<<Sizes>>.thickness")
    box(doc, "Unrelated")
    doc.CreatedBy, doc.License = "A. Maker", "CC-BY 4.0"
    return indexed(save(doc, "plates/plate.FCStd"), "Body")


def volume(obj):
    return Part.getShape(obj).Volume


def types(document):
    return {obj.TypeId for obj in document.Objects}


@pytest.mark.parametrize("mode", MODES)
def test_each_mode_is_one_undo_step_with_the_volume_and_the_source(driven, target, box, mode):
    box(target, "Existing")
    target.recompute()
    obj = insert(driven, target, mode, notify=pytest.fail)
    assert obj.TypeId == {"copy": "PartDesign::Body", "link": "App::Link", "shape": "Part::Feature"}[mode]
    assert (obj.Label, volume(obj)) == ("Plate", approx(5 * AREA))
    assert Part.getShape(obj).BoundBox.XMin == approx(18)
    assert (obj.SourceAuthor, obj.SourceLicence) == ("A. Maker", "CC-BY 4.0")
    assert obj.SourceFile == f"{driven.root.name}/plates/plate.FCStd"
    assert not any(hasattr(one, "Proxy") for one in target.Objects)
    assert (FreeCAD.ActiveDocument, len(FreeCAD.listDocuments())) == (target, 2 if mode == "link" else 1)
    assert file_digest(driven.path) == driven.digest
    assert target.UndoCount == 1
    if mode == "link" and FreeCAD.Version()[:3] == ["1", "0", "0"]:
        pytest.skip("FreeCAD 1.0.0 cannot undo the creation of any link")
    target.undo()
    assert [one.Name for one in target.Objects] == ["Existing"]
    target.redo()
    assert sum(hasattr(one, "SourceFile") for one in target.Objects) == 1


def test_two_copies_are_independent_and_bring_only_what_they_need(driven, target):
    first, second = insert(driven, target), insert(driven, target)
    sheets = target.findObjects("Spreadsheet::Sheet")
    assert len(sheets) == 2
    assert "Part::Box" not in types(target)
    sheets[1].set("A1", "9")
    target.recompute()
    assert (volume(first), volume(second)) == approx((5 * AREA, 9 * AREA))


def test_fillets_survive_a_save_and_the_first_edit(doc, save, indexed, target):
    model = Model(doc, "Block")
    pad = model.pad("Block", 5, rectangle(20, 20))
    doc.recompute()
    model.body.newObject("PartDesign::Fillet", "Fillet").Base = (pad, ["Edge2"])
    doc.recompute()
    upright = (
        n for n, edge in enumerate(doc.Fillet.Shape.Edges, 1) if edge.CenterOfMass.isEqual(Vector(-10, 10, 2.5), 1e-6)
    )
    model.body.newObject("PartDesign::Fillet", "Second").Base = (doc.Fillet, [f"Edge{next(upright)}"])
    part = indexed(save(doc))
    insert(part, target)
    part.path.unlink()
    reopened = FreeCAD.openDocument(str(save(target, "target.FCStd")))
    reopened.Pad.Length = 10
    reopened.recompute()
    assert reopened.Fillet.isValid() and reopened.Second.isValid()
    assert volume(reopened.Body) == approx(10 * (400 - 2 + math.pi / 2))


@pytest.fixture
def two_files(doc, plate, tmp_path, save):
    """A plate whose thickness comes from another file."""
    master = FreeCAD.newDocument("master")
    sheet = master.addObject("Spreadsheet::Sheet", "Sheet")
    sheet.set("A1", "5")
    master.recompute()
    master.saveAs(str(tmp_path / "master.FCStd"))
    plate(doc)
    doc.saveAs(str(tmp_path / "part.FCStd"))
    doc.Pad.setExpression("Length", "master#Sheet.A1")
    return master, save(doc)


def test_a_copy_brings_its_parameters_from_other_files(two_files, indexed, target):
    FreeCAD.closeDocument(two_files[0].Name)
    body = insert(indexed(two_files[1]), target, notify=pytest.fail)
    assert list(FreeCAD.listDocuments()) == [target.Name]
    target.Sheet.set("A1", "7")
    target.recompute()
    assert volume(body) == approx(7 * AREA)


def test_a_part_out_of_step_with_its_parameters_keeps_its_saved_values(two_files, save, indexed, target):
    two_files[0].Sheet.set("A1", "50")
    save(two_files[0], "master.FCStd")
    told = []
    body = insert(indexed(two_files[1]), target, notify=told.append)
    assert (body.TypeId, volume(body), target.Pad.ExpressionEngine) == ("PartDesign::Body", approx(5 * AREA), [])
    assert "saved values" in told[0]
    assert "Spreadsheet::Sheet" not in types(target)


def test_a_link_to_an_old_file_keeps_the_shape_shown_and_warns(doc, box, save, indexed, rewrite, target):
    box(doc)
    path = edit_xml(rewrite, save(doc), rb'(?<=value=")30\.0+', b"60")
    edit_xml(rewrite, path, rb'<Object type="Part::Box"', b'<Object Touched="1" type="Part::Box"')
    told = []
    link = insert(indexed(path), target, "link", notify=told.append)
    target.recompute()
    assert volume(link) == approx(6000)
    assert "another shape when it is recomputed" in told[0]


def test_a_link_that_would_at_once_take_another_shape_is_refused(driven, target):
    FreeCAD.openDocument(str(driven.path)).Spreadsheet.set("A1", "6")
    with pytest.raises(InputError, match="as soon as it is linked"):
        insert(driven, target, "link")
    assert (target.Objects, target.UndoCount) == ([], 0)


def test_an_assembly_is_copied_with_the_parts_that_it_links(doc, box, save, indexed, target, tmp_path):
    doc.recompute([box(doc)])
    doc.saveAs(str(tmp_path / "block.FCStd"))
    top = FreeCAD.newDocument()
    top.saveAs(str(tmp_path / "top.FCStd"))
    row = top.addObject("App::Link", "Row")
    row.LinkedObject, row.ElementCount = doc.Box, 3
    part = indexed(save(top, "top.FCStd"))
    obj = insert(part, target, at=(0, 0, 9), notify=pytest.fail)
    assert (volume(obj), target.Box.Visibility) == (approx(18000), False)
    assert target.getDependentDocuments() == [target]
    target.undo()
    assert target.Objects == []
    doc.Box.Height = 1
    save(doc, "block.FCStd")
    with pytest.raises(InputError, match="changed since it was indexed"):
        insert(part, target)


def edit_xml(rewrite, path, pattern, replacement):
    return rewrite(path, lambda m: m | {"Document.xml": re.sub(pattern, replacement, m["Document.xml"])})


def test_a_missing_workbench_gives_the_stored_shape_and_the_reason(doc, save, indexed, rewrite, target):
    doc.addObject("Part::FeaturePython", "Gear").Shape = Part.makeBox(2, 3, 4)
    proxy = b'<Python value="bnVsbA==" encoded="yes" module="gear_maker" class="Gear"/>'
    told = []
    obj = insert(indexed(edit_xml(rewrite, save(doc), rb"<Python .*/>", proxy)), target, notify=told.append)
    assert (obj.TypeId, volume(obj), target.UndoCount) == ("Part::Feature", approx(24), 1)
    assert "not installed" in told[0]
    assert "gear_maker" in told[0]


@pytest.mark.parametrize(("height", "reason"), [(b"0", "does not recompute"), (b"31", "another shape")])
def test_a_history_that_does_not_give_the_shape_is_not_used(doc, box, save, indexed, rewrite, target, height, reason):
    box(doc)
    told = []
    obj = insert(indexed(edit_xml(rewrite, save(doc), rb'(?<=value=")30\.0+', height)), target, notify=told.append)
    assert ([one.TypeId for one in target.Objects], volume(obj)) == (["Part::Feature"], approx(6000))
    assert reason in told[0]


def test_features_from_before_bodies_arrive_in_a_body(doc, save, indexed, target):
    sketch = doc.addObject("Sketcher::SketchObject", "Sketch")
    rectangle(4, 3)(sketch)
    pad = doc.addObject("PartDesign::Pad", "Pad")
    pad.Profile, pad.Length = sketch, 2
    doc.recompute()
    sketch.addConstraint(Sketcher.Constraint("Parallel", 0, 2))  # Redundant, which old solvers allowed.
    body = insert(indexed(save(doc)), target, notify=pytest.fail)
    target.Pad.Length = 5
    target.recompute()
    assert (body.TypeId, body.Label, volume(body)) == ("PartDesign::Body", "part", approx(60))


def test_a_part_that_cannot_be_moved_is_moved_by_a_container(doc, box, save, indexed, target):
    box(doc).setExpression(".Placement.Base.x", "Length")
    obj = insert(indexed(save(doc)), target, at=(100, 0, 0), notify=pytest.fail)
    target.Box.touch()
    target.recompute()
    assert (obj.TypeId, Part.getShape(obj).BoundBox.Center.x) == ("App::Part", approx(100))


@pytest.mark.parametrize("mode", MODES)
def test_a_changed_or_missing_source_is_refused(driven, target, save, mode):
    edited = FreeCAD.openDocument(str(driven.path))
    edited.Spreadsheet.set("A1", "6")
    save(edited, driven.file)
    with pytest.raises(InputError, match="has changed"):
        insert(driven, target, mode)
    driven.path.unlink()
    with pytest.raises(InputError, match="is gone"):
        insert(driven, target, mode)
    assert target.Objects == []


def test_a_source_that_is_open_and_edited_is_left_alone(driven, target):
    edited = FreeCAD.openDocument(str(driven.path))
    edited.Spreadsheet.set("A1", "6")
    edited.recompute()
    assert volume(insert(driven, target, notify=pytest.fail)) == approx(5 * AREA)
    assert volume(edited.Body) == approx(6 * AREA)
    with pytest.raises(InputError, match="no longer the shape"):
        insert(driven, target, "link")


def test_with_no_document_a_new_one_is_made_and_a_link_asks_for_a_save(driven):
    document = insert(driven).Document
    assert list(FreeCAD.listDocuments().values()) == [document]
    with pytest.raises(InputError, match=r"save “.*” first"):
        insert(driven, document, "link")
    assert list(FreeCAD.listDocuments().values()) == [document]


def test_a_shape_as_the_base_of_a_body(driven, target):
    body = insert(driven, target, "shape", as_body=True, at=(0, 0, 50))
    assert (body.TypeId, body.BaseFeature.Shape.ShapeType) == ("PartDesign::Body", "Solid")
    assert (volume(body), body.Shape.BoundBox.ZMin) == approx((5 * AREA, 50))


def test_a_refusal_half_way_leaves_nothing(tmp_path, indexed, target):
    Part.makeCompound([Part.makeBox(1, 1, 1), Part.makeBox(1, 1, 1, Vector(5, 0, 0))]).exportBrep(
        str(tmp_path / "a.brep")
    )
    with pytest.raises(InputError, match="one solid, and this part has 2"):
        insert(indexed(tmp_path / "a.brep"), target, "shape", as_body=True)
    assert (target.Objects, target.UndoCount) == ([], 0)


@pytest.mark.parametrize(("name", "copied"), [("a.step", "Part::Feature"), ("a.stl", "Mesh::Feature")])
def test_other_formats(tmp_path, indexed, target, name, copied):
    Part.makeBox(2, 3, 4).exportStep(str(tmp_path / "a.step"))
    trimesh.creation.box((2, 3, 4)).export(tmp_path / "a.stl")
    part = indexed(tmp_path / name)
    copy, solid = insert(part, target), insert(part, target, "shape")
    assert (copy.TypeId, live.shape_of(copy).Volume) == (copied, approx(24))
    assert (solid.Shape.ShapeType, solid.Shape.Volume) == ("Solid", approx(24))
    assert solid.Shape.BoundBox.XMin > live.shape_of(copy).BoundBox.XMax
    with pytest.raises(InputError, match="only a FreeCAD document can be linked"):
        insert(part, target, "link")
    assert types(open_source(part)) == {copied}


@pytest.mark.parametrize("mode", MODES)
def test_a_part_of_an_unsaved_document(doc, plate, indexed, tmp_path, mode):
    plate(doc)
    part = indexed(live.snapshot(doc, tmp_path), document=doc.Name)
    assert volume(insert(part, doc, mode, notify=pytest.fail)) == approx(5 * AREA)
    doc.Sketch001.setDatum(1, 11)  # Moves the bore, which changes neither size nor volume.
    doc.recompute()
    with pytest.raises(InputError, match="has changed"):
        insert(part, doc, mode)
    FreeCAD.closeDocument(doc.Name)
    with pytest.raises(InputError, match="has been closed"):
        insert(part, None, mode)


def test_open_source_makes_the_file_active(driven, target):
    assert open_source(driven) is FreeCAD.ActiveDocument
    assert FreeCAD.ActiveDocument.FileName == str(driven.path)


@pytest.fixture
def pitched(tmp_path, box):
    """Saves a plate with two holes 40 apart, a pitch that changes neither its volume, its area nor its centre."""

    def pitched(sheet_file):
        homes = {name: FreeCAD.newDocument(name) for name in {"plate", sheet_file}}
        for name, home in homes.items():
            home.saveAs(str(tmp_path / f"{name}.FCStd"))
        homes[sheet_file].addObject("Spreadsheet::Sheet", "Sheet").set("A1", "40")
        homes[sheet_file].recompute()
        document = homes["plate"]
        result = box(document, size=(120, 40, 5), at=(-60, -20, 0))
        for sign in "-+":
            drill, cut = document.addObject("Part::Cylinder", "Drill"), document.addObject("Part::Cut", "Cut")
            drill.setExpression(".Placement.Base.x", f"{sign}{sheet_file}#Sheet.A1 / 2".replace("plate#", ""))
            cut.Base, cut.Tool, result = result, drill, cut
        for home in (homes[sheet_file], document):
            home.recompute()
            home.save()
        return document

    return pitched


def pitch(obj):
    centres = [face.CenterOfMass.x for face in Part.getShape(obj).Faces if isinstance(face.Surface, Part.Cylinder)]
    return round(max(centres[:2]) - min(centres[:2]), 6)


def widen(document, recompute=True):
    document.Sheet.set("A1", "90")
    if recompute:
        document.recompute()


def close_all_but(target):
    for name in FreeCAD.listDocuments().keys() - {target.Name}:
        FreeCAD.closeDocument(name)


@pytest.mark.parametrize("mode", [*MODES, "editable"])
def test_a_pitch_changed_in_another_file_does_not_arrive(pitched, indexed, target, tmp_path, mode):
    pitched("master")
    part, told = indexed(tmp_path / "plate.FCStd"), []
    FreeCAD.closeDocument("plate")
    widen(FreeCAD.getDocument("master"))
    FreeCAD.getDocument("master").save()
    close_all_but(target)
    obj = insert(part, target, mode, notify=told.append)
    target.recompute()
    assert pitch(obj) == 40
    assert told or mode in ("shape", "editable")


@pytest.fixture
def stack(pitched, indexed, tmp_path):
    """The plate's document, and the indexed assembly that links it twice."""
    plate, top = pitched("plate"), FreeCAD.newDocument("top")
    top.saveAs(str(tmp_path / "top.FCStd"))
    container = top.addObject("App::Part", "Stack")
    for height in (0, 20):
        link = container.newObject("App::Link", "Link")
        link.LinkedObject, link.Placement.Base.z = plate.Cut001, height
    top.recompute()
    top.save()
    FreeCAD.closeDocument("top")
    return plate, indexed(tmp_path / "top.FCStd", "Stack")


def test_an_assembly_whose_component_was_edited_is_refused(stack, target):
    plate, part = stack
    plate.save()
    assert source.shown(part)
    widen(plate)
    plate.save()
    close_all_but(target)
    for mode in (*MODES, "editable"):
        with pytest.raises(InputError, match="changed since it was indexed"):
            insert(part, target, mode)


@pytest.mark.parametrize("recompute", [True, False])
@pytest.mark.parametrize("whole", [False, True])
def test_an_unsaved_pitch_does_not_arrive(stack, indexed, target, tmp_path, whole, recompute):
    part = stack[1] if whole else indexed(tmp_path / "plate.FCStd")
    widen(stack[0], recompute)
    assert [pitch(insert(part, target, mode, notify=print)) for mode in ("copy", "shape")] == [40, 40]
    with pytest.raises(InputError, match=r"no longer the shape|another shape"):
        insert(part, target, "link")


def test_an_assembly_with_folders_arrives_once(doc, box, save, indexed, target):
    assembly, originals = doc.addObject("Assembly::AssemblyObject", "Frame"), doc.addObject("App::DocumentObjectGroup")
    folder = assembly.newObject("App::DocumentObjectGroup", "Folder")
    originals.addObject(box(doc))
    doc.Box.Visibility = False
    for x in (0, 30, 500):
        link = assembly.newObject("App::Link", "Link")
        link.LinkedObject, link.Placement.Base.x = doc.Box, x
        folder.addObject(link)
    link.Visibility = False
    doc.recompute()
    assert live.shape_of(assembly).Volume == approx(12000)
    shape = Part.getShape(insert(indexed(save(doc), "Frame"), target, notify=pytest.fail))
    assert (shape.Volume, shape.BoundBox.XLength) == approx((12000, 40))


@pytest.mark.parametrize("mode", ["copy", "shape"])
def test_author_and_licence_survive_in_a_project(driven, target, save, facts, mode):
    target.CreatedBy, target.License = "B. Builder", "All rights reserved"
    insert(driven, target, mode)
    assert [(one.author, one.licence) for one in facts(save(target)).values()] == [("A. Maker", "CC-BY 4.0")]


def test_the_components_of_a_copied_assembly_keep_their_own_credit(stack, target, save, facts):
    stack[0].CreatedBy, stack[0].License = "A. Maker", "CC-BY 4.0"
    stack[0].save()
    insert(stack[1], target, notify=pytest.fail)
    assert facts(save(target))["Cut001"].author == "A. Maker"


def test_a_link_does_not_write_to_the_notes_of_its_target(driven, target, save, indexed, tmp_path):
    name = insert(driven, target).Name
    project, other = indexed(save(target, "project.FCStd"), name), FreeCAD.newDocument()
    other.saveAs(str(tmp_path / "other.FCStd"))
    link = insert(project, other, "link")
    assert (link.SourceFile[-13:], link.LinkedObject.SourceFile[-11:]) == ("project.FCStd", "plate.FCStd")


def test_a_fillet_keeps_its_edge_where_this_freecad_numbers_edges_otherwise(doc, save, indexed, target):
    body = doc.addObject("PartDesign::Body", "Body")
    block = body.newObject("PartDesign::AdditiveBox", "Block")
    fillet = body.newObject("PartDesign::Fillet", "Fillet")
    doc.recompute([block])
    block.Shape = Part.makeBox(10, 10, 10, Vector(10, 0, 10), Vector(0, 0, -1))
    block.purgeTouched()
    fillet.Base = block, ["Edge1"]
    doc.recompute()
    shares, part = [], indexed(save(doc))
    copy = insert(part, target, notify=pytest.fail, progress=shares.append)
    assert (volume(copy), target.Fillet.Base[1] != ["Edge1"]) == (approx(part.volume), True)
    assert len(shares) > 2 and all(0 <= share <= 1 for share in shares)
