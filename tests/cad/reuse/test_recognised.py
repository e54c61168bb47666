"""Features of a solid with no history, rebuilt on another Body."""

import math

import FreeCAD
import numpy as np
import Part
import pytest
from FreeCAD import Placement, Rotation, Vector
from pytest import approx

from sketchretrieval.cad.measure.features import features_in
from sketchretrieval.cad.reuse.recognised import Recognised
from sketchretrieval.cad.reuse.reuse import reuse
from sketchretrieval.cad.reuse.seat import Seat
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part as Indexed
from tests.geometry.solids import CASES, SHAFT, box, ring

BLOCK, TOP = 200 * 200 * 20, "Face6"
ASKEW = Placement(Vector(5, -7, 11), Rotation(Vector(1, 2, 3), 40))


@pytest.fixture
def part(tmp_path):
    facts = {"object": "Shape", "label": "Source", "kind": "solid", "size": (1, 1, 1), "volume": 1}
    return Indexed(**facts, root=tmp_path, file="source.step", digest="", shape=0)


def found(shape):
    (feature,) = features_in([shape.transformed(ASKEW.toMatrix())])
    return feature


def turned(hollow):
    """A Body, and the name of its cylindrical face of Ø20 x 50."""
    body = FreeCAD.newDocument("Target").addObject("PartDesign::Body", "Mine")
    for kind, radius in (("Additive", 30), ("Subtractive", 10)) if hollow else (("Additive", 10),):
        cylinder = body.newObject(f"PartDesign::{kind}Cylinder", kind)
        cylinder.Radius, cylinder.Height = radius, 50
    body.Document.recompute()
    return body, next(f"Face{n}" for n, face in enumerate(body.Shape.Faces, 1) if face.Area == approx(1000 * math.pi))


@pytest.mark.parametrize(
    ("case", "types"),
    [
        ("grid", ["Hole", "MultiTransform"]),
        ("bolt circle", ["Hole", "PolarPattern"]),
        ("arc", ["Hole", "PolarPattern"]),
        ("row", ["Hole", "LinearPattern"]),
        ("scattered", ["Hole"]),
        ("drilled", ["Hole"]),
        ("tapered", ["Hole"]),
        ("long holes", ["Pocket", "PolarPattern"]),
        ("ell", ["Pocket"]),
        ("rounded pocket", ["Pocket"]),
        ("face groove", ["Pocket"]),
        ("bosses", ["Pad", "LinearPattern"]),
    ],
)
def test_it_is_native_and_is_recognised_again(part, body, case, types):
    feature = found(CASES[case].shape())
    body.Tip.Height = 10
    body.Document.recompute()
    before = len(body.Document.Objects)
    new = reuse(part, feature, body, TOP, at=(90, 80, 10), turn=30, notify=pytest.fail)
    assert list(dict.fromkeys(obj.TypeId.split("::")[1] for obj in (new, body.Tip))) == types
    assert new.Profile[0].FullyConstrained
    (again,) = features_in([body.Shape])
    assert again.name == feature.name
    assert body.Document.UndoCount == 1
    body.Document.undo()
    assert len(body.Document.Objects) == before


def test_a_pattern_lies_where_its_preview_did_and_follows_the_face(part, body):
    feature = found(CASES["grid"].shape())
    shown = np.concatenate(Recognised(feature).lines(Seat(body, TOP, (60, 50, 20), 45)))
    reuse(part, feature, body, TOP, at=(60, 50, 20), turn=45)
    reach = 31 / math.sqrt(2)
    assert [*shown.min(axis=0), *shown.max(axis=0)] == approx([57 - reach, 47 - reach, 20, 63 + reach, 53 + reach, 20])
    body.Tip.BaseFeature.BaseFeature.Height = 30
    body.Document.recompute()
    places = np.array(sorted(features_in([body.Shape])[0].pattern.places.round(4).tolist()))
    assert places[[0, -1]] == approx(np.array([[60 - reach, 50, 30], [60 + reach, 50, 30]]), abs=1e-3)


@pytest.mark.parametrize(("case", "removed"), [("channel", 8 * 3 * 200), ("vee", 16 * 200), ("step", 12 * 4 * 200)])
def test_what_is_open_reaches_the_edges_of_the_face(part, body, case, removed):
    reuse(part, found(CASES[case].shape()), body, TOP, turn=90)
    assert body.Shape.Volume == approx(BLOCK - removed)
    assert [feature.kind for feature in features_in([body.Shape])] == ["step" if case == "step" else "slot"]


@pytest.mark.parametrize("hollow", [False, True])
@pytest.mark.parametrize("case", ["shaft groove", "hub keyway"])
def test_on_a_shaft_or_in_a_bore(part, case, hollow):
    body, face = turned(hollow)
    feature = next(one for one in features_in([CASES[case].shape()]) if one.kind != "hole")
    reuse(part, feature, body, face, at=(0, 10, 20))
    (again,) = (one for one in features_in([body.Shape]) if one.kind != "hole")
    assert again.name.split()[:4] == feature.name.split()[:4]
    assert body.Shape.Solids[0].CenterOfMass.x == approx(0, abs=1e-6)


@pytest.mark.parametrize(
    "shape",
    [CASES["keyway"].shape, lambda: SHAFT.cut(ring(3, Part.makeCylinder(1.5, 9, Vector(7, 0, 20), Vector(1, 0, 0))))],
)
def test_on_a_shaft_it_keeps_its_depth_and_its_circle(part, shape):
    body, face = turned(False)
    feature = found(shape())
    reuse(part, feature, body, face, at=(0, 10, 25), notify=pytest.fail)
    assert [one.name for one in features_in([body.Shape])] == [feature.name]


@pytest.mark.parametrize(("case", "removed"), [("chamfer", 2), ("round", 9 - 9 * math.pi / 4)])
def test_a_blend_goes_on_an_edge(part, body, case, removed):
    reuse(part, found(CASES[case].shape()), body, "Edge2")
    assert body.Shape.Volume == approx(BLOCK - removed * 200)


def test_members_in_other_planes_are_left_out_with_a_word(part, body):
    holes = [
        Part.makeCylinder(2, 5, Vector(*at), Vector(*way))
        for at, way in (((0, 9, 9), (1, 0, 0)), ((9, 0, 9), (0, 1, 0)))
    ]
    told = []
    reuse(part, found(box(30, 30, 30, 15, 15).cut(holes)), body, TOP, notify=told.append)
    assert body.Shape.Volume == approx(BLOCK - 20 * math.pi)
    assert "1 of the 2" in told[0]


@pytest.mark.parametrize(
    ("case", "name", "at", "reason"),
    [
        ("grid", TOP, (900, 0, 20), "miss|cannot"),
        ("shaft groove", TOP, None, "cylindrical"),
        ("row", "Edge1", None, "neither"),
    ],
)
def test_a_refusal_changes_nothing(part, body, case, name, at, reason):
    before = [obj.Name for obj in body.Document.Objects]
    with pytest.raises(InputError, match=reason):
        reuse(part, found(CASES[case].shape()), body, name, at=at)
    assert [obj.Name for obj in body.Document.Objects] == before
    assert (body.Tip.Name, body.Tip.Visibility, body.Document.UndoCount) == ("Block", True, 0)
