import numpy as np
import pytest
import trimesh

from sketchretrieval import Sketch
from sketchretrieval.methods import rankers
from sketchretrieval.render import shade
from sketchretrieval.sketch.frame import tilt_matrix
from tests.search.named import names, part

create = trimesh.creation


def boxes(*bounds):
    return trimesh.util.concatenate([create.box(bounds=np.reshape(box, (2, 3))) for box in bounds])


def circle(x, y, radius):
    angles = np.linspace(0, 2 * np.pi, 40)
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def line(*numbers):
    return np.reshape(numbers, (-1, 2)).astype(float)


def shaky(strokes, seed=0):
    rng = np.random.default_rng(seed)
    return Sketch(stroke * (1.08, 1) + rng.normal(0, 0.5, 2) + rng.normal(0, 0.25, stroke.shape) for stroke in strokes)


SHAPES = {
    "angle": boxes((0, 0, 0, 60, 30, 8), (0, 0, 8, 8, 30, 40)),
    "tee": boxes((0, 0, 40, 60, 20, 50), (25, 0, 0, 35, 20, 40)),
    "comb": boxes((0, 0, 0, 90, 5, 40), *((x, 0, 40, x + 3, 5, 52) for x in range(63, 90, 6))),
    "washer": create.annulus(15, 30, 4),
    "tube": create.annulus(16, 30, 150),
    "cone": create.cone(20, 60),
    "cube": create.box((30, 30, 30)),
    "ball": create.icosphere(3, 20),
}
ANGLE = [line(0, 0, 8, 0, 8, 32, 60, 32, 60, 40, 0, 40, 0, 0)]
RING = [circle(0, 0, 30), circle(0, 0, 15)]
CUBE = [line(0, 12, 30, 12, 30, 42, 0, 42, 0, 12, 13, 0, 43, 0, 43, 30, 30, 42), line(30, 12, 43, 0)]
DRAWINGS = {
    "angle": ANGLE,
    "tee": [line(0, 0, 60, 0, 60, 10, 35, 10, 35, 50, 25, 50, 25, 10, 0, 10, 0, 0)],
    "cone": [line(20, 0, 40, 60, 0, 60, 20, 0)],
    "cube": CUBE,
    "washer": RING,
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_shaky_drawing_finds_its_part(library, name):
    first = library.search(shaky(DRAWINGS[name]))[0]
    assert (first.part.path.stem, first.close) == (name, True)


@pytest.mark.parametrize("degrees", [20, 45, 90, 200, 295])
@pytest.mark.parametrize("mirror", [1, -1])
def test_any_turn_or_mirror_image_finds_it(library, degrees, mirror):
    sketch = shaky([ANGLE[0] * (mirror, 1) @ tilt_matrix(np.radians(degrees))])
    assert names(library.search(sketch))[0] == "angle"


def test_centre_lines_and_a_word_do_not_mislead(library):
    dashes = [line(x, 0, x + 4, 0)[:, ::way] for x in range(-38, 38, 8) for way in (1, -1)]
    word = [line(50, 0, 52, -8, 54, 0, 56, -8, 58, 0) + np.array([11 * letter, 0]) for letter in range(4)]
    assert names(library.search(shaky(RING + dashes + word)))[0] == "washer"


def test_nothing_is_close_to_a_scribble(library):
    matches = library.search(Sketch([np.random.default_rng(0).random((25, 2))]))
    assert [match.close for match in matches] == [False] * len(SHAPES)


@pytest.mark.parametrize("method", rankers.METHODS)
def test_every_method_ranks_every_part_by_falling_scores(library, method):
    matches = library.search(shaky(ANGLE), 100, method=method)
    scores = [match.score for match in matches]
    assert sorted(names(matches)) == sorted(SHAPES)
    assert scores == sorted(scores, reverse=True) and 0 <= scores[-1] < scores[0] <= 1


def test_more_like_this_and_not_this_steer_the_search(library):
    assert names(library.search(shaky(RING), like=[part(library, "tee")]))[0] == "tee"
    without = names(library.search(shaky(RING), unlike=[part(library, "washer")]))
    assert without[0] == "tube" and "washer" not in without


def test_the_same_drawing_finds_the_part_chosen_last_time(library):
    for name in ("tube", "ball"):
        library.learn(shaky(RING, 1), part(library, name), "ada")
        assert names(library.search(shaky(RING, 2), user="ada"))[0] == name
    assert names(library.search(shaky(RING, 2)))[0] == "washer"
    assert names(library.search(shaky(ANGLE), user="ada"))[0] == "angle"


def test_a_detail_finds_its_part_and_its_place(library):
    teeth = np.concatenate([line(x, 12, x, 0, x + 3, 0, x + 3, 12) for x in range(0, 24, 6)])
    first = library.search(Sketch([np.vstack([(-3, 12), teeth, (24, 12)])]), method="detail")[0]
    left, top, right, bottom = first.pose.place
    ((x, y),) = shade.locate(library.arrays(first.part), first.pose, np.array([(76, 0, 46)]))
    assert first.part.path.stem == "comb"
    assert left < x < right < left + 0.5 and top < y < bottom


def test_a_model_finds_its_like(library, tmp_path):
    boxes((0, 0, 0, 20, 50, 6), (0, 0, 6, 20, 6, 36)).export(tmp_path / "bracket.ply")
    assert names(library.similar(tmp_path / "bracket.ply"))[0] == "angle"
