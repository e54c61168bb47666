"""The test of sameness on meshes, which needs no kernel."""

import numpy as np
import pytest
import trimesh

from sketchretrieval.geometry.boxes import BoxTree
from sketchretrieval.geometry.fingerprint import fingerprint
from sketchretrieval.geometry.sameness import same, same_in_place, seal
from sketchretrieval.geometry.surface import Surface
from sketchretrieval.parts import Facts, Mesh

TURN = trimesh.transformations.euler_matrix(0.3, 1.1, -2)


def surface(mesh):
    return Surface.of(Mesh(np.array(mesh.vertices), np.array(mesh.faces)))


def handed(boss=30):
    return trimesh.creation.box(bounds=[(0, 0, 0), (40, 20, 6)]) + trimesh.creation.box(
        bounds=[(boss, 2, 6), (boss + 4, 6, 12)]
    )


def washer(inner, sections):
    return trimesh.creation.annulus(inner / 2, 10, 2, sections=sections)


def coil(hand):
    angle, step = np.linspace(0, 20 * np.pi, 481), np.arange(480)
    edges = [np.c_[r * np.cos(angle), hand * r * np.sin(angle), angle / (2 * np.pi)] for r in (2.4, 3)]
    faces = np.r_[np.c_[step, step + 1, step + 481], np.c_[step + 1, step + 482, step + 481]]
    return trimesh.Trimesh(np.vstack(edges), faces)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (handed(), handed().subdivide()),
        (washer(10, 96), washer(10, 18)),
        (washer(10, 24), washer(10, 24)),
        (coil(1), coil(1)),
        (trimesh.creation.icosphere(2), trimesh.creation.icosphere(2)),
    ],
)
def test_a_copy_matches_however_it_lies_or_is_tessellated(first, second):
    assert same(surface(first), surface(second.apply_transform(TURN).apply_translation((500, -3, 70))))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (handed(), handed().apply_scale((1, -1, 1))),
        (handed(), handed(30.001)),
        (coil(1), coil(-1)),
        (washer(6, 12), washer(6.05, 12)),
        (washer(10, 96), washer(10.1, 18)),
        (washer(0.5, 48), trimesh.creation.cylinder(10, 2, sections=48)),
    ],
)
def test_different_parts_do_not_match(first, second):
    assert not same(surface(first), surface(second))


@pytest.mark.parametrize("form", ["%.3f", "%.4f", "%g"])
@pytest.mark.parametrize("scale", [0.7, 1.3, 13])
def test_a_mesh_written_with_few_digits_is_a_copy(form, scale):
    mesh = washer(10, 40).apply_scale(scale)
    assert same(surface(mesh), Surface.of(Mesh(np.char.mod(form, mesh.vertices).astype(float), mesh.faces)))


def test_in_place_a_moved_copy_differs():
    here, there = surface(handed()), surface(handed().apply_translation((0.02, 0, 0)))
    assert same_in_place(here, surface(handed().subdivide()))
    assert not same_in_place(here, there)
    assert same_in_place(here, there, within=0.03)


def test_a_seal_ignores_order_and_noise_but_no_change():
    points, faces = np.array(handed().vertices), handed().faces
    assert seal(Mesh(points, faces)) == seal(Mesh(points[::-1] + 1e-11, faces)) != seal(handed(30.001))


def test_a_stored_surface_is_the_same():
    original = surface(washer(10, 30).apply_translation((5, 6, 7)))
    assert same_in_place(original, Surface.from_arrays(original.arrays()))


def test_the_key_that_profiles_hold_keeps_its_value():
    facts = Facts(object="Mesh", label="", kind="mesh", size=(40, 20, 12), volume=4896)
    assert (
        fingerprint(facts, Mesh(np.array(handed().vertices), np.array(handed().faces))).key
        == "e6733ca7dc07f190fdc56765"
    )


def test_a_box_tree_finds_what_a_full_search_does():
    low, size, points = np.random.default_rng(0).uniform(0, 1, (3, 301, 3))
    inside = ((points[:, None] >= low - 0.01) & (points[:, None] <= low + size**4 + 0.01)).all(axis=2)
    assert sorted(zip(*BoxTree(low, low + size**4).near(points, 0.01), strict=True)) == list(
        map(tuple, np.argwhere(inside))
    )
