"""The default ranking on generated parts, many of them twins from one side."""

import time
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import Delaunay
from trimesh.creation import extrude_triangulation

from sketchretrieval import Filters, Query, Sketch
from sketchretrieval.methods.detail import ranking as detail
from sketchretrieval.render import preview
from sketchretrieval.search import fused, habits, shortlist
from sketchretrieval.sketch.frame import tilt_matrix
from tests.library.shapes import star
from tests.search.named import names, part
from training import stranger

STARS = range(12)


def ring(x, y, radius, sides=24):
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def box(width, height, x=0, y=0):
    return np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * (width / 2, height / 2) + (x, y)


def bolts(count, phase=0.0):
    return [ring(x, y, 2.5) for x, y in ring(0, 0, 24, count)[:-1] @ tilt_matrix(phase)]


def plate(outlines, thickness):
    """A convex outline with convex holes."""
    points = np.concatenate([outline[:-1] for outline in outlines])
    owners = np.repeat(np.arange(len(outlines)), [len(outline) - 1 for outline in outlines])
    triangles = Delaunay(points).simplices
    inside = (np.ptp(owners[triangles], axis=1) == 0) & (owners[triangles[:, 0]] > 0)
    return extrude_triangulation(points, triangles[~inside], thickness)


END = ring(8, 0, 3)[[*range(18, 24), *range(7)]]
HALF = np.vstack([END, np.linspace(END[-1], -END[0], 12)[1:-1]])
SLOT = np.vstack([HALF, -HALF, HALF[:1]])
FLANGES = {count: [ring(0, 0, 30, 48), ring(0, 0, 9), *bolts(count)] for count in (4, 5, 6, 8)}
LID = [box(60, 40), ring(12, 0, 8)]
SHAPES = {
    **{f"star{'abcdefghijkl'[number]}": star(number) for number in STARS},
    **{f"flange{count}": plate(outlines, 5) for count, outlines in FLANGES.items()},
    **{
        f"nut{flats}": plate([ring(0, 0, flats / 3**0.5, 6), ring(0, 0, 0.3 * flats)], flats / 2)
        for flats in (7, 13, 17)
    },
    **{f"lid{depth}": plate(LID, depth) for depth in (4, 12, 30)},
    "slotted": plate([box(120, 50), SLOT + np.array([35, 17]), ring(30, 7, 5), ring(-30, 0, 12)], 4),
}


def by_hand(strokes, seed=0):
    return stranger.distorted(Sketch(strokes), np.random.default_rng(seed))


def outline(number):
    points = np.unique(star(number).vertices[:, :2].round(6), axis=0)
    points = points[np.hypot(*points.T) > 1]
    return [points[np.argsort(np.arctan2(*points.T))[[*range(len(points)), 0]]]]


def test_rough_drawings_find_their_part_first_nine_times_in_ten(library):
    drawings = {name: outline(number) for name, number in zip(SHAPES, STARS, strict=False)}
    drawings |= {f"flange{count}": outlines for count, outlines in FLANGES.items()}
    found = [
        names(library.search(by_hand([stroke @ tilt_matrix(np.pi / 2 * seed) for stroke in strokes], seed), 1))
        == [name]
        for name, strokes in drawings.items()
        for seed in range(3)
    ]
    assert np.mean(found) >= 0.9


@pytest.mark.parametrize("count", FLANGES)
def test_holes_are_counted(library, count):
    assert names(library.search(by_hand(FLANGES[count])))[0] == f"flange{count}"


@pytest.mark.parametrize("method", ["fused", "detail"])
def test_the_order_does_not_depend_on_how_many_are_asked_for(library, monkeypatch, method):
    """The stages take fewer shapes than the library has, as they do in one of real size."""
    for module, name, count in [(fused, "CANDIDATES", 4), (shortlist, "SHAPES", 2), (detail, "_CANDIDATES", 4)]:
        monkeypatch.setattr(module, name, count)
    for strokes in [FLANGES[5], LID, *map(outline, STARS[:3])]:
        few, every = (library.search(by_hand(strokes), top, method=method) for top in (3, 100))
        scores = [match.score for match in every]
        assert (names(few), sorted(names(every))) == (names(every)[:3], sorted(SHAPES))
        assert scores == sorted(scores, reverse=True) and 0 <= scores[-1] < scores[0] <= 1


@pytest.mark.parametrize(("flats", "degrees", "unit"), [(7, 0, 1), (13, 0, 25.4), (13, 11, 1), (17, 90, 0.1)])
def test_among_look_alikes_the_one_of_that_size_comes_first(library, monkeypatch, flats, degrees, unit):
    monkeypatch.setattr(fused, "CANDIDATES", 1)  # As in a library with hundreds of look-alikes.
    hexagon = ring(0, 0, flats / 3**0.5 / unit, 6) @ tilt_matrix(np.radians(degrees))
    assert names(library.search(Sketch([hexagon], unit)))[0] == f"nut{flats}"


def test_a_size_that_no_part_has_changes_nothing(library):
    assert names(library.search(Sketch(FLANGES[6], 1000)))[0] == "flange6"


@pytest.mark.parametrize("depth", [4, 12, 30])
@pytest.mark.parametrize("beside", [True, False])
def test_a_second_view_tells_twins_apart(library, depth, beside):
    other = box(depth, 40, 45 + depth / 2) if beside else box(60, depth, 0, -35 - depth / 2)
    assert names(library.search(by_hand([*LID, other])))[0] == f"lid{depth}"


def test_a_screenshot_from_anywhere_finds_its_part(library):
    rng, wanted = np.random.default_rng(0), ["stara", "starf", "flange5", "lid12", "lid30", "slotted"]
    shots = [stranger.screenshot(preview.load(library.arrays(part(library, name))), rng) for name in wanted]
    firsts = [library.search(shot, 1)[0] for shot in shots]
    assert names(firsts) == wanted and all(match.close for match in firsts)


@pytest.mark.parametrize(
    ("strokes", "name"),
    [([SLOT], "slotted"), (bolts(5), "flange5"), (bolts(6), "flange6"), (bolts(8, np.pi / 8), "flange8")],
)
def test_a_slot_or_a_bolt_circle_drawn_alone_is_found(library, strokes, name):
    first = library.search(by_hand(strokes), method="detail")[0]
    left, _, right, _ = first.pose.place
    assert names([first]) == [name]
    assert right - left == pytest.approx(22 / 120 if name == "slotted" else 53 / 60, rel=0.25)


@pytest.mark.parametrize("name", ["lid4", "lid12", "lid30"])
def test_among_twins_the_used_one_comes_first(library, name):
    assert names(library.find(Query(by_hand(LID), project=[part(library, name)])))[0] == name
    library.learn(None, part(library, name), name)
    assert names(library.search(by_hand(LID), user=name))[0] == name
    assert names(library.search(None, user=name))[0] == name
    assert names(library.search(None, user=name, filters=Filters("lid")))[0] == name


def test_a_favourite_yields_to_a_drawing_of_another_part(library):
    for _ in range(40):
        library.learn(None, part(library, "flange6"), "eve")
    assert names(library.search(by_hand(LID), user="eve"))[0].startswith("lid")


def test_often_and_lately_count(library):
    lately, often, once, undated = (part(library, name) for name in ("nut7", "nut13", "nut17", "slotted"))
    history = [replace(library.choice(None, undated), time=0)]
    history += [replace(library.choice(None, one), time=time.time() - 3e7) for one in [once, *[often] * 5]]
    favour = habits.favour(library.index, [*history, library.choice(None, lately)])
    assert favour[often.shape] > favour[lately.shape] > favour[once.shape] > favour[undated.shape] > 0


def test_the_part_once_chosen_for_a_hexagon_yields_to_a_hexagon_of_another_size(library):
    small, large = (Sketch([ring(0, 0, flats / 3**0.5, 6)], 1) for flats in (7, 17))
    library.learn(small, part(library, "nut7"), "ann")
    assert names(library.search(large, user="ann"))[0] == "nut17"


def test_look_alikes_give_way_while_a_drawing_is_unfinished(library, monkeypatch):
    def scores(strokes):
        matches = library.search(by_hand(strokes), 100)
        return np.array([match.score for match in matches if match.part.path.stem.startswith("nut")])

    begun, whole = [ring(0, 0, 30, 6)[:6]], [ring(0, 0, 30, 6), ring(0, 0, 15.6)]
    varied, finished = scores(begun), scores(whole)
    monkeypatch.setattr(fused, "_VARIETY", 0)
    assert varied[0] == pytest.approx(scores(begun)[0], rel=0.01) and varied[-1] < 0.9 * scores(begun)[-1]
    assert finished == pytest.approx(scores(whole), rel=0.05)
