"""Features from the geometry alone."""

import numpy as np
import pytest
from FreeCAD import Placement, Rotation, Vector
from pytest import approx

from sketchretrieval.cad.measure.solids import measure, patches
from sketchretrieval.geometry import recognise
from sketchretrieval.geometry.patterns import pattern_of, patterns_in
from tests.geometry.solids import CASES, PLATE, bore, box


def names(shape):
    return "|".join(feature.name for feature in recognise.features(measure(shape))).replace(
        "\N{MULTIPLICATION SIGN}", "x"
    )


@pytest.mark.parametrize("case", CASES)
def test_names_are_those_of_a_drawing_however_the_solid_lies(case):
    shape = CASES[case].shape()
    assert names(shape) == CASES[case].names
    assert names(shape.transformed(Placement(Vector(9, -70, 3), Rotation(Vector(3, 1, 2), 50)).toMatrix())) == names(
        shape
    )


@pytest.mark.parametrize("case", ["grid", "bolt circle", "rounded pocket", "hub keyway", "chamfer"])
def test_splines_that_are_really_analytic(case):
    assert names(CASES[case].shape().toNurbs()) == CASES[case].names


def test_a_hole_has_its_faces_sizes_and_frame():
    shape = CASES["grid"].shape()
    (holes,) = recognise.features(measure(shape))
    assert set(holes.faces) == {index for index, face in enumerate(shape.Faces) if face.Area < 100}
    assert holes.dimensions == {"diameter": 3.4, "depth": 10, "counterbore_diameter": 6, "counterbore_depth": 3}
    assert (*holes.place, *holes.direction) == approx((-15.5, -15.5, 10, 0, 0, 1))


def test_the_halves_of_a_bore_are_one_patch():
    halves = [PLATE.cut(bore(8)).common(box(100, 40, 10, y=side)) for side in (-20, 20)]
    shape = halves[0].fuse(halves[1])
    (wall,) = patches(shape, ["cylinder"])
    assert (len(wall.faces), wall.full, wall.hollow) == (2, True, True)
    assert names(shape) == "Ø8 through"


def test_patterns_are_found_in_any_order():
    grid = np.array([[5.0 * x, 7 * y, 0] for x in range(4) for y in range(3)])
    shuffled = np.random.default_rng(0).permutation(grid)
    pattern = pattern_of(shuffled)
    assert (pattern.kind, pattern.counts, pattern.steps.tolist()) == ("grid", (4, 3), [[5, 0, 0], [0, 7, 0]])
    assert (shuffled[list(pattern.order)] == pattern.places).all()
    assert pattern_of(np.delete(grid, 4, axis=0)).kind == "scattered"
    circles = np.array([[r * np.cos(a), r * np.sin(a), 0] for r in (10, 20) for a in np.radians(range(0, 360, 60))])
    assert [(one.kind, round(one.radius), one.full) for one in patterns_in(circles)] == [
        ("circle", 10, True),
        ("circle", 20, True),
    ]
