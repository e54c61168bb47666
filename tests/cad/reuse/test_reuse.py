"""Rebuilding one feature on another Body."""

import math

import FreeCAD
import numpy as np
import Part
import pytest
import Sketcher
from FreeCAD import Placement, Rotation, Vector
from pytest import approx

from sketchretrieval.cad.reuse.listing import listing
from sketchretrieval.cad.reuse.operations import operations
from sketchretrieval.cad.reuse.recorded import Recorded
from sketchretrieval.cad.reuse.reuse import reuse
from sketchretrieval.cad.reuse.seat import Seat
from sketchretrieval.cad.samples import fittings, machine
from sketchretrieval.cad.samples.model import Model
from sketchretrieval.cad.samples.profiles import circle, outline, rectangle
from sketchretrieval.errors import InputError

BLOCK = 200 * 200 * 20
TOP, BOTTOM = "Face6", "Face5"


@pytest.fixture
def flange(doc, save, indexed):
    fittings.pipe_flange(Model(doc, "Flange"))
    doc.Body.Placement.Base.x = 100
    return indexed(save(doc))


def test_operations_are_listed_with_their_place(flange):
    turned, hole = operations(flange)
    assert (turned.kind, hole.name, hole.label, hole.kind) == ("revolution", "Pocket", "Bolt hole", "pocket")
    assert [*hole.box[0], *hole.box[1]] == approx([133, -5, 0, 143, 5, 26], abs=1e-3)


def test_a_bolt_circle_is_centred_editable_and_one_undo_step(flange, body):
    before = len(body.Document.Objects)
    pocket = reuse(flange, "Pocket", body, TOP, notify=pytest.fail)
    assert body.Shape.Volume == approx(BLOCK - 6 * math.pi * 25 * 20)
    assert tuple(body.Shape.Solids[0].CenterOfMass) == approx((100, 100, 10))
    assert list(FreeCAD.listDocuments()) == ["Target"]
    assert body.Document.UndoCount == 1
    pocket.Profile[0].setDatum("Diameter", FreeCAD.Units.Quantity("4 mm"))
    body.Tip.Occurrences = 8
    body.Document.recompute()
    assert body.Shape.Volume == approx(BLOCK - 8 * math.pi * 4 * 20)
    body.Document.undo()
    assert (len(body.Document.Objects), body.Tip.Name) == (before, "Block")


@pytest.mark.parametrize("face", [TOP, BOTTOM])
def test_a_revolution_stands_on_its_wide_end(flange, body, face):
    reuse(flange, "Revolution", body, face)
    assert body.Shape.Volume == approx(BLOCK + math.pi * ((50**2 - 17**2) * 10 + (24**2 - 17**2) * 16))
    assert (body.Shape.BoundBox.ZMin, body.Shape.BoundBox.ZMax) == approx((0, 46) if face == TOP else (-26, 20))


def test_a_groove_becomes_a_round_recess(doc, save, indexed, body):
    model = Model(doc, "Dish")
    model.pad("Slab", 10, circle(60))
    model.groove("Seat", outline((0, 0), (0, -4), (9, -4), (9, 0)), above="Pad.Length")
    reuse(indexed(save(doc)), "Groove", body, TOP)
    assert body.Shape.Volume == approx(BLOCK - math.pi * 81 * 4)


def test_a_reversed_pad_still_stands_on_the_face_at_the_point_picked(doc, save, indexed, body):
    Model(doc, "Boss").pad("Boss", 7, rectangle(10, 4, x=50), plane="YZ").Reversed = True
    body.Placement = Placement(Vector(0, 0, 500), Rotation())
    pad = reuse(indexed(save(doc)), "Pad", body, TOP, at=(30, 40, 520))
    assert tuple(pad.AddSubShape.BoundBox.transformed(pad.Placement.toMatrix()).Center) == approx((30, 40, 23.5))
    assert body.Shape.Volume == approx(BLOCK + 280)


def test_a_pocket_up_to_a_face_keeps_its_depth_and_a_row_its_spacing(doc, plate, save, indexed, body):
    model = plate(doc)
    pocket = model.pocket("Slot", rectangle(2, 6, x=-15), at=5, depth=1)
    under = next(f"Face{n}" for n, face in enumerate(doc.Pocket.Shape.Faces, 1) if face.CenterOfMass.z == approx(0))
    pocket.Type, pocket.UpToFace = "UpToFace", (doc.Pocket, [under])
    model.along(pocket, 3, 12)
    reuse(indexed(save(doc)), "Pocket001", body, TOP)
    assert body.Shape.Volume == approx(BLOCK - 3 * 12 * 5)
    assert body.Shape.Solids[0].CenterOfMass.x == approx(100)


def test_a_counterbored_hole_keeps_its_settings(doc, plate, save, indexed, body):
    model = plate(doc)
    sketch = model.body.newObject("Sketcher::SketchObject", "Centres")
    sketch.Placement.Base.z = 5
    circle(4, -10)(sketch)
    doc.recompute()
    hole = model.body.newObject("PartDesign::Hole", "Hole")
    hole.Profile, hole.Diameter, hole.Depth, hole.DrillPoint = sketch, 4, 5, "Flat"
    hole.HoleCutType, hole.HoleCutDiameter, hole.HoleCutDepth = "Counterbore", 8, 2
    reuse(indexed(save(doc)), "Hole", body, TOP)
    assert body.Shape.Volume == approx(BLOCK - math.pi * (16 * 2 + 4 * 3))


def test_constraints_on_borrowed_edges_survive(doc, plate, save, indexed, body):
    model = plate(doc)
    edge = next(f"Edge{n}" for n, edge in enumerate(doc.Pocket.Shape.Edges, 1) if isinstance(edge.Curve, Part.Circle))

    def concentric(sketch):
        sketch.addExternal("Pocket", edge)
        sketch.addGeometry(Part.Circle(Vector(10, 0), Vector(0, 0, 1), 6))
        sketch.addConstraint([Sketcher.Constraint("Coincident", 0, 3, -3, 3), Sketcher.Constraint("Radius", 0, 6)])

    model.pocket("Seat", concentric, at=5, depth=2)
    sketch = reuse(indexed(save(doc)), "Pocket001", body, TOP).Profile[0]
    assert (sketch.ExternalGeometry, sketch.FullyConstrained) == ([], True)
    assert body.Shape.Volume == approx(BLOCK - math.pi * 36 * 2)


def test_dimensions_that_follow_each_other_still_do(doc, save, indexed, body):
    machine.pillow_block(Model(doc, "Block"))
    sketch = reuse(indexed(save(doc)), "Pocket001", body, TOP).Profile[0]
    sketch.setDatum("HoleDiameter", FreeCAD.Units.Quantity("2 mm"))
    body.Document.recompute()
    assert body.Shape.Volume == approx(BLOCK - 2 * math.pi * 20)


def test_a_pattern_that_leaves_the_face_is_left_out_with_a_word(doc, save, indexed, body):
    model = Model(doc, "Collar")
    model.pad("Ring", 20, circle(40))
    model.around(model.pocket("Dimple", circle(4, y=10), plane="YZ", at=20, depth=3), 4)
    told = []
    reuse(indexed(save(doc)), "Pocket", body, TOP, notify=told.append)
    assert body.Shape.Volume == approx(BLOCK - math.pi * 4 * 3)
    assert "Dimple pattern" in told[0]


@pytest.mark.parametrize(
    ("name", "face", "at", "reason"),
    [
        ("Pocket", TOP, (900, 0, 20), "miss"),
        ("Revolution", TOP, (900, 0, 20), "pieces|miss"),
        ("Pocket", "Face9", None, "no face or edge"),
        ("Sketch", TOP, None, "no sketch-based"),
    ],
)
def test_a_refusal_changes_nothing(flange, body, name, face, at, reason):
    before = [obj.Name for obj in body.Document.Objects]
    with pytest.raises(InputError, match=reason):
        reuse(flange, name, body, face, at=at)
    assert [obj.Name for obj in body.Document.Objects] == before
    assert (body.Tip.Name, body.Tip.Visibility, body.Document.UndoCount) == ("Block", True, 0)
    assert body.Shape.Volume == approx(BLOCK)


def test_a_curved_face_is_refused(flange):
    own = FreeCAD.openDocument(str(flange.path)).Body
    curved = next(f"Face{n}" for n, face in enumerate(own.Shape.Faces, 1) if not face.findPlane())
    with pytest.raises(InputError, match="not flat"):
        reuse(flange, "Pocket", own, curved)


def test_a_multitransform_brings_all_its_features_where_the_preview_showed_them(doc, save, indexed, body):
    model = Model(doc, "Base")
    model.pad("Slab", 5, rectangle(80, 60))
    features = [model.pad("Post", 8, circle(8, 20, 10), at=5), model.pocket("Seat", circle(4, 30, 10), at=5, depth=2)]
    multi, mirror, row = (
        doc.addObject(f"PartDesign::{kind}") for kind in ("MultiTransform", "Mirrored", "LinearPattern")
    )
    mirror.MirrorPlane, row.Direction = (doc.YZ_Plane, [""]), (doc.Y_Axis, [""])
    row.Length, row.Occurrences, row.Reversed = 30, 3, True
    multi.Originals, multi.Transformations = features, [mirror, row]
    model.body.Group = [*model.body.Group, mirror, row]
    model.body.addObject(multi)
    model.body.Tip, name = multi, multi.Name
    part = indexed(save(doc))
    assert listing(part, None)[-1].operation == name

    shown = np.concatenate(Recorded(part, name).lines(Seat(body, TOP, turn=90)))
    assert [*shown.min(axis=0), *shown.max(axis=0)] == approx([81, 68, 20, 119, 132, 20])
    reuse(part, name, body, TOP, turn=90, notify=pytest.fail)
    assert body.Tip.TypeId == "PartDesign::MultiTransform"
    assert body.Shape.Volume == approx(BLOCK + 6 * math.pi * (16 * 8 - 4 * 2))
    assert body.Shape.isInside(Vector(85, 120, 27), 0, False)


def test_the_list_ties_a_recognised_feature_to_the_operation_that_made_it(flange):
    rows = {row.operation: row.label for row in listing(flange, None)}
    assert rows["Pocket"] == "Bolt hole: 6 \N{MULTIPLICATION SIGN} Ø10 through, on a Ø76 circle"
    assert "Revolution" in rows


def test_a_pocket_that_made_only_a_counterbore_does_not_stand_for_the_hole(doc, plate, save, indexed):
    model = plate(doc)
    model.along(model.pocket("Head", circle(12, 10), at=5, depth=2), 2, 22)
    hole = next(row for row in listing(indexed(save(doc)), None) if "counterbored" in row.label)
    assert not hole.operation
