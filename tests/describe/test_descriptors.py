from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from sketchretrieval.describe import encoder, orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.islands import islands
from sketchretrieval.describe.measures import loops, shared_loops
from sketchretrieval.describe.network import TURNED
from sketchretrieval.methods.record import describe
from sketchretrieval.parts import Mesh
from sketchretrieval.search.align import align, soften
from sketchretrieval.sketch.clean import main_tilt
from sketchretrieval.sketch.frame import TURNS, frame, orient, tilt_matrix, unpack
from training import likelihood

ELL = np.array([(0, 0), (2, 0), (2, 6), (9, 6), (9, 8), (0, 8), (0, 0)], float)
scribbles = st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99)), min_size=4, max_size=12, unique=True)


def field(*strokes):
    return soften(orientation.fields(canvases(frame(strokes)[None])))


@settings(derandomize=True, max_examples=10, deadline=None)
@given(scribbles)
def test_turning_an_image_only_reorders_its_descriptors(points):
    image = frame([np.array(points, float)])
    grey = canvases(np.array([orient(image, turn) for turn in range(TURNS)]))
    codes, fields = encoder.encode(grey), orientation.fields(grey)
    assert codes == pytest.approx(codes[0][TURNED], abs=1e-4)
    assert np.allclose(fields, [orientation.turned(fields[0], turn) for turn in range(TURNS)], atol=0.05)


def test_the_weights_are_small_enough_to_ship():
    assert encoder.WEIGHTS.stat().st_size < 5_000_000


def test_symmetry_spares_views():
    ball, box = trimesh.creation.icosphere(3), trimesh.creation.box((5, 2, 1))
    rock = trimesh.convex.convex_hull(np.random.default_rng(0).normal(size=(12, 3)))
    counts = [len(describe(Mesh(shape.vertices, shape.faces))["views"]) for shape in (ball, box, rock)]
    assert counts[0] <= 3 < counts[1] < 25 < 80 < counts[2]


def test_alignment_forgives_distortion_and_says_which_drawing_lacks_lines():
    bent = ELL + np.array([(0, 0), (0.5, 0), (0.5, -0.4), (0, -0.4), (0, 0), (0, 0), (0, 0)])
    rigid = float((field(ELL) * field(bent)).sum() / np.linalg.norm(field(ELL)) / np.linalg.norm(field(bent)))
    assert align(field(ELL), field(bent)).min() > max(rigid + 0.05, 0.9)
    part_explained, whole_explained = align(field(ELL[[0, 5, 4]]), field(ELL))[0]
    assert part_explained > whole_explained + 0.2


@pytest.mark.parametrize("degrees", [-38, 12, 30])
def test_the_main_tilt_is_found(degrees):
    assert np.degrees(main_tilt([ELL @ tilt_matrix(np.radians(degrees)).T])) == pytest.approx(-degrees, abs=2)


def test_the_encoder_gives_the_codes_that_training_did():
    with np.load(Path(likelihood.__file__).with_name("reference.npz")) as reference:
        assert encoder.encode(canvases(unpack(reference["images"]))) == pytest.approx(reference["codes"], abs=2e-3)


@pytest.mark.parametrize("count", [0, 1, 4, 6])
def test_holes_are_counted_also_when_drawn_ajar(count):
    arc = np.exp(1j * np.linspace(0, 5.6, 20))
    rings = [50 * np.exp(1j * np.linspace(0, 6.3, 50)), *(4 * arc + 35 * np.exp(1j * k) for k in range(count))]
    found = loops(frame([np.column_stack([ring.real, ring.imag]) for ring in rings])[None])
    assert np.ravel(shared_loops(found, found)) == pytest.approx([count, 0, 0], abs=1e-4)
    assert np.ravel(shared_loops(found, 0 * found)) == pytest.approx([0, count, 0])


@pytest.mark.parametrize("share", [0, 0.1, 0.4, 1])
def test_islands_are_those_of_scipy(share):
    lines = np.pad(np.random.default_rng(0).random((3, 40, 50)) < share, ((0, 0), (1, 1), (1, 1)))
    labels, _ = ndimage.label(lines.reshape(-1, 52), np.ones((3, 3)))
    assert islands(lines).tolist() == (labels[labels > 0] - 1).tolist()


def test_fitting_recovers_the_weights_that_made_the_choices():
    rng = np.random.default_rng(0)
    tables = rng.normal(size=(1500, 3, 8))
    chosen = (np.array([2.0, -1.0, 0.0]) @ tables + rng.gumbel(size=(1500, 8))).argmax(axis=1)
    examples = [
        likelihood.Example(dict(zip("abc", table, strict=True)), np.arange(8) == choice)
        for table, choice in zip(tables, chosen, strict=True)
    ]
    fitted = likelihood.fit(examples, {"a": [0.0], "b": [0.0], "c": [0.25]}, {"a": 5.0, "b": 5.0})
    assert [fitted[name][0] for name in "abc"] == pytest.approx([2, -1, 0.25], abs=0.2)
