import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchretrieval import InputError, Sketch
from sketchretrieval.sketch import ndjson
from sketchretrieval.sketch.figures import figures
from sketchretrieval.sketch.frame import SIZE, frame
from sketchretrieval.sketch.sketch import MAX_POINTS
from sketchretrieval.sketch.stack import stacked, taken
from sketchretrieval.sketch.trace import trace

LINE = '{"file": "ä.step", "drawing": [[[0, 4, 4], [0, 0, 3], [0, 16, 33]], [[], []], [[1], [2]]]}'
seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)


@pytest.mark.parametrize(
    "text",
    [f"{LINE}\n{LINE}", f"\r\n{LINE}\r\n \r\n{LINE}\r\n\r\n", f"\ufeff{LINE}\n{LINE}\n", f"{LINE}\r{LINE}\r"],
)
def test_line_ends_blank_lines_and_a_bom_change_nothing(tmp_path, text):
    path = tmp_path / "drawings.NDJSON"
    path.write_bytes(text.encode())
    for sketch, fields in ndjson.read(path):
        assert [stroke.tolist() for stroke in sketch.strokes] == [[[0, 0], [4, 0], [4, 3]], [[1, 2]]]
        assert fields == {"file": "ä.step"}
    assert len(Sketch.load_all(path)) == 2
    with pytest.raises(InputError, match="holds several drawings"):
        Sketch.load(path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"drawing": []}', "blank"),
        ('{"drawing": [[[5, 5], [7, 7]]]}', "single dot"),
        ('{"drawing": [[[0, 1, 2], [0, 1]]]}', "as many xs as ys"),
        ('{"drawing": [[[0, 0], [9, 0], [9, 9], [0, 9]]]}', r"each \[xs, ys\]"),
        ('{"drawing": [[[0, "wide"], [0, 1]]]}', "other than numbers"),
        ('{"drawing": [[[0, null], [0, 1]]]}', "missing, infinite"),
        ('{"drawing": [[[0, 1e999], [0, 1]]]}', "missing, infinite"),
        ('{"strokes": []}', 'with a "drawing"'),
        ('{"drawing": [[[0, 1], [0', "not JSON"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    path = tmp_path / "a.ndjson"
    path.write_text(f"{LINE}\n\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=rf"a\.ndjson: line 3: .*{cause}"):
        Sketch.load_all(path)


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"\n\n", "no drawing"), (LINE.encode("utf-16"), "UTF-8")])
def test_a_file_without_drawings_is_refused(tmp_path, data, cause):
    (tmp_path / "a.ndjson").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        Sketch.load(tmp_path / "a.ndjson")


def test_limits_and_missing_files(tmp_path):
    with pytest.raises(InputError, match="the limit is 200,000"):
        Sketch([np.arange(2 * MAX_POINTS + 2).reshape(-1, 2)])
    with pytest.raises(InputError, match=r"gone\.png: No such file|cannot find"):
        Sketch.load(tmp_path / "gone.png")
    with open(tmp_path / "a.ndjson", "wb") as file:
        file.truncate(160_000_000)
    with pytest.raises(InputError, match="160 MB; the limit for its kind is 20 MB"):
        Sketch.load(tmp_path / "a.ndjson")


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.ndjson"])
def test_a_git_lfs_pointer_says_how_to_get_the_file(tmp_path, name):
    (tmp_path / name).write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n")
    with pytest.raises(InputError, match="git lfs pull"):
        Sketch.load(tmp_path / name)


def test_views_side_by_side_are_figures_and_a_hole_stays_in_its_view():
    box = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)], float)
    sides = [40 * box[i : i + 2] for i in range(4)]
    front, side = figures([box * (5, 40) + (50, 0), *sides, 4 * box + 18])
    assert (len(front), len(side), side[0][0, 0]) == (5, 1, 50)
    assert len(figures([box])) == 1


@seeded
@given(st.lists(st.lists(st.tuples(st.floats(-1e9, 1e9), st.floats(-1e9, 1e9)), min_size=1), max_size=4))
def test_json_keeps_every_point(strokes):
    strokes.append([(0, 0), (1, 1)])
    again = Sketch.from_json(json.loads(json.dumps(Sketch(strokes).to_json())))
    assert [list(map(tuple, stroke)) for stroke in again.strokes] == strokes


@seeded
@given(
    st.recursive(
        st.none() | st.floats() | st.integers() | st.text(max_size=2), lambda x: st.lists(x, max_size=3), max_leaves=12
    )
    | st.lists(st.lists(st.lists(st.floats(), min_size=2, max_size=2), min_size=2, max_size=3))
)
def test_any_json_is_refused_or_can_be_drawn(drawing):
    try:
        sketch = Sketch.from_json(drawing)
    except InputError:
        return
    assert frame(sketch.strokes).sum() >= 2


@pytest.mark.parametrize("width", [1, 9])
def test_tracing_follows_each_line_through_a_crossing(width):
    ink = np.zeros((101, 141), bool)
    ink[50 - width // 2 : 51 + width // 2, 10:131] = ink[20:81, 70 - width // 2 : 71 + width // 2] = True
    across, down = trace(ink, width)
    assert np.abs(across[:, 1] - 50).max() <= 1 and np.ptp(across[:, 0]) == pytest.approx(120, abs=width)
    assert np.abs(down[:, 0] - 70).max() <= 1 and np.ptp(down[:, 1]) == pytest.approx(60, abs=width)


def test_a_ring_is_traced_as_one_closed_stroke():
    radius = np.hypot(*np.mgrid[-50:51, -50:51])
    (ring,) = trace(np.abs(radius - 40) < 3, 6)
    assert (ring[0] == ring[-1]).all()
    assert np.linalg.norm(ring - 50, axis=1) == pytest.approx(40, abs=1)
    assert trace(np.zeros((9, 9), bool)) == []


def test_any_line_image_comes_out_of_a_stack_as_it_went_in():
    images = np.random.default_rng(0).random((4, SIZE, SIZE)) < np.array([0.05, 0, 1, 0.5])[:, None, None]
    stack = stacked(images)
    assert np.array_equal(taken((stack, row) for row in (3, 0, 1, 2, 0)), images[[3, 0, 1, 2, 0]])
    assert taken([]).shape == (0, SIZE, SIZE)
