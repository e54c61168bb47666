"""Solids with known features, and the names that a drawing would give those, with x for the times sign."""

from collections.abc import Callable
from typing import NamedTuple

import FreeCAD  # noqa: F401
import Part
from FreeCAD import Vector


def box(length, width, height, x=0, y=0, z=0):
    return Part.makeBox(length, width, height, Vector(x - length / 2, y - width / 2, z))


def bore(diameter, x=0, y=0, z=0, height=50):
    return Part.makeCylinder(diameter / 2, height, Vector(x, y, z))


def cone(bottom, top, height, x=0, y=0, z=0):
    return Part.makeCone(bottom / 2, top / 2, height, Vector(x, y, z))


def prism(corners, along):
    return Part.Face(Part.makePolygon([Vector(*corner) for corner in (*corners, corners[0])])).extrude(Vector(*along))


def ring(count, shape, step=None):
    return [shape.rotated(Vector(), Vector(0, 0, 1), (step or 360 / count) * index) for index in range(count)]


def long_hole(length, width, x=0, z=0):
    ends = [bore(width, x + side * (length - width) / 2, z=z) for side in (-1, 1)]
    return box(length - width, width, 50, x, z=z).fuse(ends).removeSplitter()


def upright(shape):
    return [edge for edge in shape.Edges if edge.BoundBox.ZLength > 1]


def rounded_pocket():
    tool = box(30, 20, 9, z=6)
    return PLATE.cut(tool.makeFillet(3, upright(tool)))


def keyway():
    tool = long_hole(20, 6, 25, z=7).rotated(Vector(), Vector(0, 1, 0), -90)
    return SHAFT.cut(tool)


PLATE, SHAFT = box(100, 80, 10), bore(20)
SQUARE = [(x, y) for x in (-15.5, 15.5) for y in (-15.5, 15.5)]
ELL = [(0, 0, 0), (20, 0, 0), (20, 5, 0), (5, 5, 0), (5, 15, 0), (0, 15, 0)]


class Case(NamedTuple):
    shape: Callable
    names: str  # With a bar between them.


CASES = {
    "grid": Case(
        lambda: PLATE.cut([tool for at in SQUARE for tool in (bore(3.4, *at), bore(6, *at, z=7))]),
        "4 x Ø3.4 through, counterbored Ø6 x 3, on a 31 mm square",
    ),
    "bolt circle": Case(
        lambda: PLATE.cut(ring(6, bore(4, 25).fuse(cone(4, 8, 2, 25, z=8)))),
        "6 x Ø4 through, countersunk Ø8 x 90°, on a Ø50 circle",
    ),
    "arc": Case(lambda: PLATE.cut(ring(4, bore(4, 25, z=5), 30)), "4 x Ø4, 5 deep, 30° apart on a Ø50 circle"),
    "row": Case(lambda: PLATE.cut([bore(5, x, x / 2) for x in (-8, 0, 8)]), "3 x Ø5 through, in a row 8.94 mm apart"),
    "scattered": Case(lambda: PLATE.cut([bore(5, *at) for at in ((0, 0), (20, 3), (-9, 14))]), "3 x Ø5 through"),
    "two walls": Case(
        lambda: PLATE.cut([box(50, 80, 4, 25), bore(5, -9), bore(5, 9)]),
        "2 x Ø5 through, 18 mm apart|Step 80 x 50, 4 deep",
    ),
    "drilled": Case(lambda: PLATE.cut(bore(6, z=4).fuse(cone(0, 6, 2, z=2))), "Ø6, 6 deep"),
    "tapered": Case(lambda: PLATE.cut(cone(8, 9, 5, z=5)), "Ø9, 5 deep, tapered 11.42°"),
    "crossed": Case(
        lambda: PLATE.cut([box(100, 20, 4, z=3), bore(6), box(8, 4, 10, 30)]),
        "2 x Ø6 through|2 x cutout 8 x 4 through|Cutout 20 x 4 through",
    ),
    "long holes": Case(
        lambda: PLATE.cut(ring(3, long_hole(14, 5, 25))),
        "3 x cutout 14 x 5 with round ends through, on a Ø50 circle",
    ),
    "ell": Case(lambda: PLATE.cut(prism(ELL, (0, 0, 10))), "Cutout 20 x 15 through"),
    "rounded pocket": Case(rounded_pocket, "Pocket 30 x 20 R3, 4 deep"),
    "channel": Case(lambda: PLATE.cut(box(100, 8, 3, z=7)), "Slot 100 x 8, 3 deep"),
    "vee": Case(
        lambda: PLATE.cut(prism([(-50, -4, 10), (-50, 0, 6), (-50, 4, 10)], (100, 0, 0))), "Slot 8 x 4, 100 long"
    ),
    "step": Case(lambda: PLATE.cut(box(100, 12, 4, y=34, z=6)), "Step 100 x 12, 4 deep"),
    "angle": Case(lambda: box(40, 40, 40).cut(box(40, 40, 40, 3, z=3)), ""),
    "face groove": Case(lambda: PLATE.cut(bore(30, z=8).cut(bore(24))), "Groove Ø24 to Ø30, 2 deep"),
    "shaft groove": Case(lambda: SHAFT.cut(bore(30, z=5, height=1.3).cut(bore(19))), "Groove 1.3 x 0.5 round Ø20"),
    "bore groove": Case(lambda: bore(40).cut([SHAFT, bore(23, z=9, height=2)]), "Ø20 through|Groove 2 x 1.5 in Ø20"),
    "keyway": Case(keyway, "Keyway 6 x 3, 20 long"),
    "hub keyway": Case(lambda: bore(40).cut([SHAFT, box(12.8, 6, 50, 6.4)]), "Ø20 through|Keyway 6 x 2.8"),
    "bosses": Case(
        lambda: PLATE.fuse([bore(8, x, z=10, height=5) for x in (-20, 20)]), "2 x boss Ø8, 5 high, 40 mm apart"
    ),
    "chamfer": Case(lambda: PLATE.makeChamfer(2, upright(PLATE)), "4 x chamfer 2 x 45°"),
    "inside chamfer": Case(
        lambda: PLATE.fuse([bore(8, z=10, height=5), cone(10, 8, 1, z=10)]).removeSplitter(),
        "Boss Ø8, 5 high|Chamfer 1 x 45°",
    ),
    "round": Case(lambda: PLATE.makeFillet(3, upright(PLATE)), "4 x round R3"),
    "pillow": Case(lambda: PLATE.makeFillet(2, PLATE.Edges), "Round R2"),
    "hexagon": Case(lambda: prism([v.Point for v in ring(6, Part.Vertex(9, 0, 0))], (0, 0, 5)), ""),
    "ball": Case(lambda: Part.makeSphere(5), ""),
}
