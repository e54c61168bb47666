import math

import FreeCAD
import numpy as np
import Part
import pytest
from FreeCAD import Vector

from sketchretrieval import InputError, insert
from sketchretrieval.cad.rebuild import apart, editable, plan
from sketchretrieval.cad.rebuild.planning import plan_of

X, Y, Z = Vector(1, 0, 0), Vector(0, 1, 0), Vector(0, 0, 1)


def drilled(solid, diameter, *places, way=Z):
    return solid.cut([Part.makeCylinder(diameter / 2, 200, Vector(*place) - way * 100, way) for place in places])


def drilled_plate():
    slab = Part.makeBox(80, 50, 5)
    slab = slab.makeFillet(4, [edge for edge in slab.Edges if edge.Length == pytest.approx(5)])
    return drilled(drilled(slab, 4, (6, 6), (74, 6), (6, 44), (74, 44)), 20, (40, 25))


def bracket():
    angle = Part.makeBox(60, 30, 4).fuse(Part.makeBox(4, 30, 40)).removeSplitter()
    return drilled(drilled(angle, 5, (50, 8), (50, 22)), 6, (0, 15, 30), way=X)


def flange():
    body = Part.makeCylinder(30, 6).fuse(Part.makeCone(14, 11, 20, Z * 6)).removeSplitter()
    return drilled(
        drilled(body, 10, (0, 0)),
        5,
        *((22 * math.cos(n * math.tau / 6), 22 * math.sin(n * math.tau / 6)) for n in range(6)),
    )


def tray():
    block = Part.makeBox(50, 30, 12)
    block = block.makeChamfer(1, [edge for edge in block.Edges if edge.BoundBox.ZMin > 11])
    sunk = Part.makeCylinder(2, 12, Vector(42, 15)).fuse(Part.makeCone(2, 4, 2, Vector(42, 15, 10)))
    return block.cut([Part.makeBox(25, 16, 8, Vector(6, 7, 4)), sunk])


def loft():
    """Twisted, so that no sweep makes its sides."""
    ends = [
        Part.makePolygon([Vector(20 * math.cos(a + t), 20 * math.sin(a + t), z) for a in np.arange(5) * math.pi / 2])
        for t, z in ((0, 0), (0.4, 20))
    ]
    return drilled(Part.makeLoft(ends, True), 6, (0, 0))


def kinds(body):
    return [obj.TypeId.partition("::")[2] for obj in body.Group if obj.isDerivedFrom("PartDesign::Feature")]


def centres(shape, radius):
    rounds = [face.Surface for face in shape.Faces if isinstance(face.Surface, Part.Cylinder)]
    corner = shape.optimalBoundingBox(False, False)
    return sorted(
        {
            (round(s.Center.x - corner.XMin, 4), round(s.Center.y - corner.YMin, 4))
            for s in rounds
            if math.isclose(s.Radius, radius)
        }
    )


@pytest.fixture
def in_process(monkeypatch):
    """Starting a process for each job would be most of these tests' time."""
    monkeypatch.setattr(apart, "run", lambda job, *arguments, **_: job(*arguments))


@pytest.fixture
def step(tmp_path, indexed):
    def step(shape):
        shape.exportStep(str(tmp_path / "part.step"))
        return indexed(tmp_path / "part.step")

    return step


@pytest.mark.parametrize(
    ("make", "features", "first"),
    [
        (drilled_plate, ["Pad", "Hole", "Hole"], ["Length", "Width"]),
        (bracket, ["Pad", "Hole", "Hole"], ["Length", "Width"]),
        (flange, ["Revolution", "Hole", "PolarPattern"], ["Diameter", "Height"]),
        (tray, ["Pad", "Pocket", "Hole", "Chamfer"], ["Length", "Width"]),
    ],
)
@pytest.mark.parametrize("place", [FreeCAD.Placement(), FreeCAD.Placement(Vector(7, -90, 3), Vector(1, 2, 3), 40)])
def test_a_solid_is_rebuilt_as_a_designer_would_however_it_lies(doc, make, features, first, place):
    solid = make().Solids[0].transformed(place.toMatrix())
    found = plan_of(solid)
    body = plan.build(found, doc, {})
    assert plan.is_same(body.Shape, solid)
    assert sorted(kinds(body)) in (sorted(features), sorted([*features, "Hole"]) if make is flange else None)
    assert list(found.dimensions)[:2] == first
    assert all(sketch.FullyConstrained for sketch in doc.findObjects("Sketcher::SketchObject"))
    assert not any(hasattr(obj, "Proxy") for obj in doc.Objects)


def test_a_longer_plate_keeps_its_holes_at_the_corners_and_stays_driven(doc, step, tmp_path):
    part = step(drilled_plate())
    assert editable.dimensions(part) == {
        "Length": 80,
        "Width": 50,
        "Thickness": 5,
        "HoleDiameter1": 20,
        "HoleDiameter2": 4,
    }
    body = insert(part, doc, dimensions={"Length": 130})
    assert centres(body.Shape, 2) == [(6, 6), (6, 44), (124, 6), (124, 44)]
    assert centres(body.Shape, 10) == [(65, 25)]
    assert doc.UndoCount == 1
    doc.saveAs(str(tmp_path / "saved.FCStd"))
    FreeCAD.closeDocument(doc.Name)
    doc = FreeCAD.openDocument(str(tmp_path / "saved.FCStd"))
    doc.Dimensions.Width = 90
    doc.recompute()
    assert centres(doc.Body.Shape, 2) == [(6, 6), (6, 84), (124, 6), (124, 84)]


def test_blends_follow_a_change_of_size_and_copies_are_independent(doc, step, in_process):
    part = step(tray())
    first, second = (insert(part, doc, "editable") for _ in range(2))
    volume = first.Shape.Volume
    next(obj for obj in second.Group if obj.TypeId == "App::VarSet").Length = 70
    doc.recompute()
    assert (first.Shape.Volume, second.Shape.BoundBox.XLength) == pytest.approx((volume, 70))
    assert second.Shape.isValid() and len(second.Shape.Faces) == len(first.Shape.Faces)
    doc.undo()
    assert doc.findObjects("PartDesign::Body") == [first]


@pytest.mark.parametrize(
    ("dimensions", "reason"),
    [
        ({"Length": 5}, "Length = 5 gives no valid solid"),
        ({"HoleDiameter1": 60}, "2 pieces"),
        ({"Length": -3}, "more than 0"),
        ({"Length": math.nan}, "must be a number"),
        ({"Lenght": 3}, "did you mean “Length”"),
    ],
)
def test_a_value_that_gives_no_solid_is_refused(doc, step, in_process, dimensions, reason):
    with pytest.raises(InputError, match=reason):
        insert(step(drilled_plate()), doc, dimensions=dimensions)
    assert not doc.Objects and not doc.UndoCount


def test_what_no_sweep_explains_stays_as_a_base_feature(doc, step, in_process):
    solid, said = loft(), []
    body = insert(step(solid), doc, "editable", notify=said.append)
    assert kinds(body) == ["FeatureBase", "Hole"] and len(body.BaseFeature.Shape.Faces) == 6
    assert body.Shape.Volume == pytest.approx(solid.Volume, rel=1e-4)
    assert said[0].startswith("86% of the faces")


def test_a_search_that_takes_too_long_leaves_the_solid_as_it_lies(doc, monkeypatch):
    monkeypatch.setattr(editable, "SECONDS", 0)
    obj, said = doc.addObject("Part::Feature", "Plate"), []
    obj.Shape, obj.Placement = drilled_plate(), FreeCAD.Placement(Vector(5, 6, 7), X, 30)
    body = editable.make_editable(obj, notify=said.append)
    assert plan.is_same(body.Shape, obj.Shape.Solids[0])
    assert "all of it is an imported base feature" in said[0]


@pytest.mark.parametrize("when", [0, 0.75])
def test_cancelling_changes_nothing(doc, step, when):
    def progress(share):
        if share >= when:
            raise InputError("cancelled")

    with pytest.raises(InputError, match="cancelled"):
        insert(step(bracket()), doc, "editable", progress=progress)
    assert not doc.Objects


def test_a_selected_solid_is_rebuilt_in_its_place(doc, in_process):
    group, obj = doc.addObject("App::Part", "Group"), doc.addObject("Part::Feature", "Bracket")
    obj.Shape, obj.Placement, group.Group = bracket(), FreeCAD.Placement(Vector(5, 6, 7), Y, 90), [obj]
    body = editable.make_editable(obj)
    assert body in group.Group and not obj.Visibility and plan.is_same(body.Shape, obj.Shape.Solids[0])
    doc.undo()
    assert obj.Visibility and not doc.findObjects("PartDesign::Body")


def test_loose_faces_are_left_out_and_the_user_is_told(doc, step, in_process):
    said = []
    part = step(Part.makeCompound([Part.makeBox(1, 2, 3), Part.makePlane(5, 5, X * 9)]))
    assert insert(part, doc, "editable", notify=said.append).Shape.Area == pytest.approx(22)
    assert said == ["The loose faces beside its solid are left out."]


def test_several_solids_have_no_dimensions(doc, step):
    part = step(Part.makeCompound([Part.makeBox(1, 2, 3), Part.makeBox(3, 2, 1, X * 9)]))
    assert editable.dimensions(part) == {}
    with pytest.raises(InputError, match="2 solids"):
        insert(part, doc, "editable")


def test_a_real_history_is_resized_by_what_its_author_named(doc, plate_with_tables, save, indexed):
    part = indexed(save(doc))
    assert editable.dimensions(part) == {"thick": 5, "depth": 30, "Width": 40, "Diameter": 8}
    target = FreeCAD.newDocument()
    body = insert(part, target, dimensions={"Width": 60, "thick": 7, "depth": 20})
    box = body.Shape.BoundBox
    assert (box.XLength, box.YLength, box.ZLength) == pytest.approx((60, 20, 7))
    target.Dimensions.thick = 9
    target.recompute()
    assert body.Shape.BoundBox.ZLength == pytest.approx(9)
    with pytest.raises(InputError, match="gives no valid solid"):
        insert(part, target, dimensions={"Diameter": 25, "depth": 20, "Width": 80})


@pytest.fixture
def plate_with_tables(doc, plate):
    plate(doc)
    sheet, table = doc.addObject("Spreadsheet::Sheet", "Sheet"), doc.addObject("App::VarSet", "Table")
    sheet.set("A1", "5 mm")
    sheet.setAlias("A1", "thick")
    table.addProperty("App::PropertyLength", "depth")
    table.depth = 30
    doc.Pad.setExpression("Length", "Sheet.thick")
    doc.Sketch.setExpression("Constraints.Height", "Table.depth")
