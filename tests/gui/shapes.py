"""A small library of parts that look nothing like each other, and sketches of them."""

import cmath
import math

import FreeCAD
import Mesh
import Part
import Sketcher
from FreeCAD import Vector

MARKUP = "<b>Cone</b> & <img src=x>"


def circle(radius, centre=0j, sides=24):
    return [centre + cmath.rect(radius, math.tau * i / sides) for i in range(sides + 1)]


def closed(*points):
    return [*points, points[0]]


# Outlines in the canvas's coordinates: complex numbers within one unit of the origin, with y down.
BRACKET = [closed(-0.8 - 1j, -0.45 - 1j, -0.45 + 0.65j, 0.8 + 0.65j, 0.8 + 1j, -0.8 + 1j)]
STAR = [closed(*(cmath.rect(0.42 if i % 2 else 1, math.tau * i / 10 - math.pi / 2) for i in range(10)))]
NUT = [circle(1, sides=6), circle(0.5)]
CROSS = [closed(*(1j**turn * point for turn in range(4) for point in (1 - 0.25j, 1 + 0.25j, 0.25 + 0.25j)))]
CONE = [closed(-1j, 0.6 + 1j, -0.6 + 1j)]
KEYHOLE = [closed(*(-0.45j + cmath.rect(0.55, math.radians(a)) for a in range(115, 426, 15)), 0.5 + 1j, -0.5 + 1j)]
PLATE = [closed(-1 - 0.6j, 1 - 0.6j, 1 + 0.6j, -1 + 0.6j)]
SCRIBBLE = [[cmath.rect(0.3 + 0.7 * (i * 7 % 10) / 10, i * 2.4) for i in range(40)]]


def _corners(outline, scale, centre=0j):
    return [Vector(point.real * scale + centre.real, -point.imag * scale + centre.imag, 0) for point in outline]


def _feature(body, kind, name, outline, scale, length, centre=0j, height=0):
    sketch = body.newObject("Sketcher::SketchObject", f"{name}Sketch")
    sketch.Placement.Base.z = height
    corners = _corners(outline, scale, centre)
    count = len(corners) - 1
    for i in range(count):
        sketch.addGeometry(Part.LineSegment(corners[i], corners[i + 1]))
    sketch.addConstraint([Sketcher.Constraint("Coincident", i, 2, (i + 1) % count, 1) for i in range(count)])
    feature = body.newObject(f"PartDesign::{kind}", name)
    feature.Profile, feature.Length, sketch.Visibility = sketch, length, False
    body.Document.recompute()
    return feature


def body(document, label, outline, scale, length):
    made = document.addObject("PartDesign::Body", "Body")
    made.Label = label
    _feature(made, "Pad", "Pad", outline[0], scale, length)
    return made


def prism(outline, scale, length):
    return Part.Face(Part.makePolygon(_corners(outline[0], scale))).extrude(Vector(0, 0, length))


def library(folder):
    """Nine distinct parts, three of them sizes of one nut, and one file that cannot be read."""
    (folder / "fasteners").mkdir(parents=True)
    (folder / "broken.step").write_text("This is no STEP file.")

    def document(file):
        made = FreeCAD.newDocument()
        made.saveAs(str(folder / file))
        return made

    documents = [document(f"{name}.FCStd") for name in ("bracket", "lock plate", "frame")]
    bracket = body(documents[0], "Bracket", BRACKET, 30, 20)
    plate = body(documents[1], "Lock plate", PLATE, 50, 6)
    _feature(plate, "Pocket", "Keyhole", KEYHOLE[0], 15, 4, -25 + 0j, 6)
    _feature(plate, "Pocket", "Slot", PLATE[0], 9, 4, 28 + 14j, 6)
    frame = documents[2].addObject("App::Part", "Frame")
    for number in range(3):
        link = frame.newObject("App::Link", "Link")
        link.LinkedObject = bracket
        link.Placement = FreeCAD.Placement(Vector(90 * number, 25 * number, 0), FreeCAD.Rotation(50 * number, 0, 70))
    for size in 6, 8, 12:
        documents.append(document(f"fasteners/nut M{size}.FCStd"))
        nut = documents[-1].addObject("Part::Feature", "Nut")
        nut.Label, nut.Shape = f"Nut M{size}", prism(NUT, size, 0.8 * size).cut(Part.makeCylinder(size / 2, size))
    documents.append(document("cône.FCStd"))
    cone = documents[-1].addObject("Part::Cone", "Cone")
    cone.Label, cone.Radius1, cone.Radius2, cone.Height = MARKUP, 60, 0, 200
    for made in documents:
        made.recompute()
        made.save()
    for made in reversed(documents):
        FreeCAD.closeDocument(made.Name)
    prism(STAR, 25, 5).exportStep(str(folder / "star.STEP"))
    write_mesh(prism(CROSS, 20, 4), folder / "cross.stl")
    return folder


def write_mesh(shape, path):
    Mesh.Mesh(shape.tessellate(0.1)).write(str(path))


def crowd(folder):
    """Enough different parts to be caught in the middle of indexing them."""
    folder.mkdir()
    for number in range(150):
        prism([circle(1, sides=3 + number % 10)], 10, 1 + number).exportBrep(str(folder / f"prism {number}.brep"))
    return folder
