"""Where an inserted part lands."""

import FreeCAD
import Part
import pytest
from FreeCAD import Placement, Rotation, Vector
from pytest import approx

from sketchretrieval.cad.insert.insert import MODES, insert
from sketchretrieval.cad.samples import fasteners
from sketchretrieval.cad.samples.model import Model

TURN = Placement(Vector(5, 6, 7), Rotation(Vector(1, 2, 3), 40))


@pytest.fixture
def sample(save, indexed):
    def sample(label):
        document = FreeCAD.newDocument()
        fasteners.PARTS[label](Model(document, label))
        document.Body.Placement = Placement(Vector(30, 0, 0), Rotation(Vector(0, 1, 0), 90))
        return indexed(save(document))

    return sample


@pytest.fixture
def base(doc, plate, tmp_path):
    """The plate, askew inside a container."""
    shelf = doc.addObject("App::Part", "LibraryState")
    shelf.addObject(plate(doc).body)
    shelf.Placement = TURN
    doc.saveAs(str(tmp_path / "target.FCStd"))
    return doc.Body


def on_plate(obj):
    """The object's box in the plate's coordinates."""
    shape = Part.getShape(obj).copy()
    owner = obj.getParentGeoFeatureGroup()
    shape.Placement = TURN.inverse() * (owner.Placement if owner else Placement()) * shape.Placement
    return shape.optimalBoundingBox(False, False)


def rim(body, z):
    circles = ((n, edge.Curve) for n, edge in enumerate(body.Shape.Edges, 1) if isinstance(edge.Curve, Part.Circle))
    return next(f"Edge{n}" for n, circle in circles if circle.Center.z == approx(z))


@pytest.mark.parametrize("mode", MODES)
def test_a_screw_sinks_into_a_hole_up_to_its_head(base, sample, mode):
    target = (base.Document.LibraryState, f"Body.{rim(base, 5)}")
    box = on_plate(insert(sample("Socket head screw"), base.Document, mode, target=target, notify=pytest.fail))
    assert (box.Center.x, box.Center.y, box.ZMin, box.ZMax) == approx((10, 0, 5 - 25, 5 + 8), abs=1e-3)


def test_from_below_a_screw_points_up_and_a_washer_lies_on_the_rim(base, sample):
    screw = on_plate(insert(sample("Socket head screw"), base.Document, target=(base, rim(base, 0))))
    washer = on_plate(insert(sample("Washer"), base.Document, target=(base, rim(base, 5))))
    assert (screw.ZMin, screw.ZMax) == approx((-8, 25), abs=1e-3)
    assert (washer.Center.x, washer.ZMin, washer.ZMax) == approx((10, 5, 7), abs=1e-3)


def test_on_a_face_a_part_stands_on_its_flat_side_inside_the_container(base, sample):
    face = next(f"Face{n}" for n, face in enumerate(base.Shape.Faces, 1) if face.CenterOfMass.z == approx(5))
    shelf, at = base.Document.LibraryState, TURN.multVec(Vector(-8, 3, 5))
    obj = insert(sample("Washer"), base.Document, target=(base, face), at=at, container=shelf)
    box = on_plate(obj)
    assert obj in shelf.Group
    assert (box.Center.x, box.Center.y, box.ZMin, box.ZMax) == approx((-8, 3, 5, 7), abs=0.05)


def test_parts_in_a_container_line_up_without_touching(doc, sample):
    shelf, washer = doc.addObject("App::Part", "LibraryState"), sample("Washer")
    boxes = [insert(washer, doc, container=shelf).Shape.BoundBox for _ in range(3)]
    assert boxes[0].XMax < boxes[1].XMin < boxes[1].XMax < boxes[2].XMin


def test_a_datum_plane_serves_as_a_face(base, sample):
    plane = base.newObject("PartDesign::Plane", "Datum")
    plane.Placement.Base = Vector(3, 4, 50)
    base.Document.recompute()
    box = on_plate(insert(sample("Washer"), base.Document, target=(plane, "")))
    assert (box.Center.x, box.Center.y, box.ZMin) == approx((3, 4, 50), abs=0.05)


def test_a_second_nut_does_not_read_as_another_size(doc, sample):
    nut = sample("Hexagon nut M8")
    labels = [insert(nut, doc, mode).Label for mode in ("copy", "copy", "shape")]
    assert labels == ["Hexagon nut M8", "Hexagon nut M8 (2)", "Hexagon nut M8 (3)"]
