"""Which solids and meshes are one part."""

import FreeCAD
import MeshPart
import numpy as np
import Part
import pytest
from FreeCAD import Vector

from sketchretrieval import Library
from sketchretrieval.cad.read import formats
from sketchretrieval.geometry.fingerprint import fingerprint
from sketchretrieval.geometry.sameness import same

DOWN = Vector(0, 0, -1)


def drilled(stock, *holes):
    """Each hole is (x, y, diameter), and goes through unless a depth follows."""
    top = stock.BoundBox.ZMax
    return stock.cut([Part.makeCylinder(d / 2, (*deep, 1e3)[0], Vector(x, y, top), DOWN) for x, y, d, *deep in holes])


def knob(bore):
    return drilled(Part.makeCylinder(15, 12), (0, 0, bore, 9))


def angle():
    return drilled(Part.makeBox(300, 30, 30).cut(Part.makeBox(300, 30, 30, Vector(0, 3, 3))), (40, 20, 3))


def cam(lift):
    curve = Part.BSplineCurve()
    curve.interpolate([Vector(30, 0), Vector(0, lift), Vector(-18, 0), Vector(2, -18)], PeriodicFlag=True)
    return Part.Face(Part.Wire(curve.toShape())).extrude(Vector(0, 0, 8))


def sheet(diameter):
    return Part.makePlane(200, 100).cut(Part.makeCylinder(diameter / 2, 1, Vector(50, 50)))


def mirrored(shape):
    return shape.mirror(Vector(), Vector(1, 0, 0))


def write(shape, path, angle=0.5):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix in (".stl", ".obj"):
        MeshPart.meshFromShape(shape.copy(), 1.0, angle, False).write(str(path))
    elif path.suffix == ".FCStd":
        document = FreeCAD.newDocument()
        document.addObject("Part::Feature", "Part").Shape = shape
        document.saveAs(str(path))
    else:
        {".step": shape.exportStep, ".brep": shape.exportBrep, ".igs": shape.exportIges}[path.suffix](str(path))
    return path


@pytest.fixture
def surface(tmp_path):
    def surface(shape, suffix=".brep", angle=0.5):
        reading = formats.read(write(shape, tmp_path / f"part{suffix}", angle))[0]
        return fingerprint(reading.facts, reading.mesh, reading.patches).surface

    return surface


def plate(*holes, size=(200, 100, 10)):
    return drilled(Part.makeBox(*size), *holes)


def pitched(pitch):
    return plate((30 - pitch / 2, 30, 5), (30 + pitch / 2, 30, 5), size=(60, 60, 5))


def test_a_library_keeps_near_twins_apart_and_one_part_in_three_formats_together(tmp_path):
    shapes = {
        "five.step": plate((50, 50, 5)),
        "six.step": plate((50, 50, 6)),
        "narrow.step": pitched(30.5),
        "wide.step": pitched(32),
        "left.step": angle(),
        "right.step": mirrored(angle()),
        "shaft8/block.step": plate((20, 20, 8), size=(40, 40, 20)),
        "shaft10/block.stl": plate((20, 20, 10), size=(40, 40, 20)),
        "knob.stl": knob(6.35),
        **dict.fromkeys(("knob.step", "a/knob.FCStd", "a/grip.stl"), knob(6)),
    }
    for name, shape in shapes.items():
        write(shape, tmp_path / "parts" / name)
    write(knob(6), tmp_path / "parts" / "a" / "coarse.stl", angle=0.55)
    library = Library(tmp_path / "parts", tmp_path / "home")
    assert library.update(jobs=1).distinct == 10
    folded = [sorted((part.file, *part.also)) for part in library.parts if part.also]
    assert folded[0] == ["a/coarse.stl", "a/grip.stl", "a/knob.FCStd", "knob.step"]


PAIRS = {
    "a press fit": lambda: (plate((50, 50, 8)), plate((50, 50, 8.002))),
    "a notch of another count": lambda: (plate((0, 50, 2), (0, 60, 2)), plate((0, 50, 2))),
    "a hole in a shim": lambda: (plate((50, 50, 5), size=(200, 100, 0.1)), Part.makeBox(200, 100, 0.1)),
    "an engraving": lambda: (Part.makeCylinder(80, 9), Part.makeCylinder(80, 9).cut(Part.makeBox(3, 3, 0.05))),
    "a small chamfer": lambda: (knob(6), (one := knob(6)).makeChamfer(0.3, one.Edges[:1])),
    "a small round": lambda: (knob(6), (one := knob(6)).makeFillet(0.5, one.Edges[:1])),
    "a bore": lambda: (knob(6), knob(6.05)),
    "a spline": lambda: (cam(20), cam(20.02)),
    "a hole in a freeform solid": lambda: (plate((50, 50, 5)).toNurbs(), plate((50, 50, 5.05)).toNurbs()),
    "a hole in a flat face": lambda: (sheet(5), sheet(5.1)),
}


@pytest.mark.parametrize("difference", PAIRS)
def test_a_small_difference_makes_two_parts(surface, difference):
    first, second = PAIRS[difference]()
    assert not same(surface(first), surface(second))
    assert same(surface(first), surface(first, ".step"))
    if difference not in ("a press fit", "a spline"):  # Those are finer than a mesh can tell.
        assert not same(surface(first, ".stl"), surface(second))
        assert not same(surface(first), surface(second, ".stl"))
        assert not same(surface(first, ".stl"), surface(second, ".stl"))


def test_a_polygon_is_no_circle(surface):
    def bar(sides):
        corners = [Vector(9 * np.cos(turn), 9 * np.sin(turn)) for turn in np.arange(sides + 1) * 2 * np.pi / sides]
        return Part.Face(Part.makePolygon(corners)).extrude(Vector(0, 0, 20))

    round_bar = surface(Part.makeCylinder(9, 20))
    assert not same(surface(bar(8), ".stl"), round_bar)
    assert not same(surface(bar(96)), round_bar)
    assert same(surface(bar(24), ".stl"), round_bar)


def test_how_the_faces_are_split_or_written_does_not_matter(surface):
    whole = drilled(Part.makeCone(20, 12, 15), (5, 0, 6))
    whole = whole.makeFillet(1, [max(whole.Edges, key=lambda edge: edge.Length)])
    half = Part.makeBox(50, 50, 50, Vector(4, -25, -5))
    split = whole.common(half).fuse(whole.cut(half))
    assert len(split.Faces) > len(whole.Faces)
    assert all(same(surface(whole), other) for other in (surface(split), surface(whole.toNurbs())))
    assert same(surface(whole), surface(whole, ".igs"))


def random_part(seed):
    """A bar, a square plate, a cube, a disc or a hexagon with two holes; and the same with one small change each."""
    random = np.random.default_rng(seed)
    width, height = random.uniform(30, 300), random.uniform(3, 20)
    if seed % 5 < 3:
        size = [(width * random.uniform(1.2, 3), width, height), (width, width, height), (width,) * 3][seed % 5]
        stock = Part.makeBox(*size, Vector(-size[0] / 2, -width / 2))
    elif seed % 5 == 3:
        stock = Part.makeCylinder(0.6 * width, height)
    else:
        corners = [0.7 * width * Vector(np.cos(turn), np.sin(turn)) for turn in np.arange(7) * np.pi / 3]
        stock = Part.Face(Part.makePolygon(corners)).extrude(Vector(0, 0, height))
    (x, y, u, v), (d, e) = random.uniform(0.1, 0.35, 4) * width, random.uniform(1, 4, 2)
    depth, step, other = height * random.uniform(0.3, 0.7), random.uniform(0.02, 0.5), (-u, v, e)
    part = drilled(stock, (x, y, d, depth), other)
    return part, {
        "moved": drilled(stock, (x + step, y, d, depth), other),
        "resized": drilled(stock, (x, y, d + step, depth), other),
        "added": drilled(part, (x, -v, 1)),
        "deepened": drilled(stock, (x, y, d, depth + step), other),
        "mirrored": mirrored(part),
    }


def tossed(shape, random):
    placement = FreeCAD.Placement(Vector(*random.uniform(-500, 500, 3)), FreeCAD.Rotation(*random.normal(size=4)))
    return shape.transformed(placement.toMatrix(), copy=True)


@pytest.mark.parametrize("seed", range(5))
def test_no_changed_part_is_a_copy_and_every_moved_or_exported_one_is(surface, seed):
    random = np.random.default_rng(seed)
    part, changes = random_part(seed)
    original, mesh = surface(part), surface(part, ".stl")
    copies = {
        "mesh": mesh,
        "moved": surface(part.translated(Vector(7, -90, 0.3)), ".step"),
        "turned": surface(tossed(part, random), ".step"),
        "turned mesh": surface(tossed(part, random), ".obj", angle=random.uniform(0.3, 0.6)),
    }
    assert [name for name, copy in copies.items() if not same(original, copy)] == []
    assert same(mesh, surface(tossed(part, random), ".stl"))
    assert [name for name, changed in changes.items() if same(original, surface(changed))] == []
    assert not same(original, surface(list(changes.values())[seed % 5], ".stl"))
