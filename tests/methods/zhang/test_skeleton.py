import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchretrieval import Sketch
from sketchretrieval.methods.zhang import endpoints, lightfield, outline, strength
from sketchretrieval.methods.zhang import ranking as search
from sketchretrieval.methods.zhang.skeleton import skeletons
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.sketch.frame import frame

CORNERS = {
    "ell": [0, 10, 10 + 2j, 2 + 2j, 2 + 8j, 8j],
    "tee": [0, 10, 10 + 2j, 6 + 2j, 6 + 9j, 4 + 9j, 4 + 2j, 2j],
    "cross": [corner * 1j**turn + 5 + 5j for turn in range(4) for corner in (5 - 1j, 5 + 1j, 1 + 1j)],
}
ENDS = {"ell": 2, "tee": 3, "cross": 4}
ROUND = np.exp(1j * np.linspace(0, 2 * np.pi, 90))


def boundary(name, bend=0.0, degrees=0.0):
    """The outline as complex points, its x axis rolled through `bend` radians."""
    corners = np.array([*CORNERS[name], CORNERS[name][0]])
    points = np.interp(np.linspace(0, len(corners) - 1, 20 * len(corners) - 19), np.arange(len(corners)), corners)
    if bend:
        points = (10 / bend + points.imag - 4) * np.exp(-1j * bend * points.real / 10)
    return points * np.exp(1j * np.radians(degrees))


def image(*lines):
    return frame([np.column_stack([line.real, line.imag]) for line in lines])


def skeleton(*lines):
    return skeletons(outline.closed(image(*lines))[None])[0]


def distance(one, other):
    one, other = endpoints.histograms(one), endpoints.histograms(other)
    return endpoints.skeleton_distances(one, other, np.array([len(other)]))[0]


@pytest.mark.parametrize("name", ENDS)
@pytest.mark.parametrize(("bend", "degrees"), [(0, 0), (0, 30), (0, 45), (0.6, 0), (-0.6, 110)])
def test_an_ell_a_tee_and_a_cross_keep_their_ends_and_their_likeness_when_bent(name, bend, degrees):
    bent = skeleton(boundary(name, bend, degrees))
    assert len(bent.paths) == ENDS[name]
    assert min(ENDS, key=lambda other: distance(bent, skeleton(boundary(other)))) == name


def test_a_bar_has_its_axis_for_a_skeleton():
    region = np.zeros((1, 64, 64), bool)
    region[0, 25:40, 4:60] = True
    assert strength.stages(region).strength[0, :, 32].argmax() == 32
    (bar,) = skeletons(region)
    assert np.abs(bar.points[:, 1] - 32).max() <= 1
    assert bar.radius.max() == 8
    assert bar.paths.max(axis=1) == pytest.approx([56 - 15] * 2, abs=3)


def test_a_disc_is_its_centre_and_a_washer_is_a_disc():
    disc = skeleton(ROUND)
    assert np.abs(disc.points - 31.5).max() < 3
    assert distance(disc, skeleton(ROUND, ROUND / 2)) == 0


def test_the_path_stays_inside_a_hook():
    hook = np.concatenate([ROUND[3:-3], 0.7 * ROUND[3:-3][::-1], ROUND[3:4]])
    found = skeleton(hook)
    assert len(found.paths) == 2
    assert found.radius.min() >= 1
    assert found.paths.max() > 130


def test_gaps_in_a_sketch_are_closed():
    whole = boundary("tee")
    expected, region = outline.closed(image(whole)), outline.closed(image(whole[2:68], whole[72:-3]))
    assert (region & expected).sum() / (region | expected).sum() > 0.85
    assert len(skeletons(region[None])[0].paths) == 3


def test_equations_9_to_13_by_hand():
    a, b = np.array([[255, 0, 0]], np.uint8), np.array([[85, 170, 0]], np.uint8)
    weights = np.cos(np.array([340, 170, 0]) / 680 * np.pi / 2)
    printed = weights @ [170, 170, 0] / weights.sum()
    apart = printed * 3 / (2 * 255)
    assert endpoints.end_distances(a, b) == pytest.approx(apart)
    assert endpoints.end_distances(0 * a, 0 * b) == 0
    assert endpoints.skeleton_distances(a, np.vstack([b, a, b]), np.array([1, 2])) == pytest.approx([apart, apart / 4])


def test_the_light_field_is_a_dodecahedron_and_a_fifth_of_it_is_compared():
    directions = lightfield.CAMERAS[3:, 2]
    cosines = np.vstack([directions, -directions]) @ directions.T
    assert np.isclose(cosines, 5**0.5 / 3).sum(axis=0).tolist() == [3] * 10
    signatures = np.arange(13 * 8).reshape(13, 8)
    assert sorted(lightfield.candidates(signatures[5], signatures)) == [4, 5, 6]


@pytest.mark.parametrize("name", ENDS)
def test_a_turned_sketch_or_the_model_finds_the_part(index_of, records, name):
    wanted = list(records).index(name)
    sketch = Sketch([np.column_stack([(line := boundary(name, degrees=25)).real, line.imag])])
    (best,) = search.rank_sketch(index_of(), Query(sketch), Scope(1))
    assert best.shape == wanted
    assert search.scores(index_of(), frame(sketch.strokes), np.array([wanted])) == pytest.approx([best.score])
    assert search.rank_model(index_of(), Query(model=records[name].__getitem__), Scope(1))[0].shape == wanted


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.lists(st.complex_numbers(max_magnitude=9), min_size=1, max_size=9), min_size=1, max_size=5))
def test_any_scribble_has_a_skeleton_in_one_piece(lines):
    found = skeleton(*map(np.array, lines), np.array([0, 1]))
    assert found.paths.shape[1] == len(found.points) and found.radius.min() >= 1
    assert endpoints.histograms(found).sum(axis=1, dtype=int) == pytest.approx(255, abs=15)
