import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchretrieval.geometry import mates
from sketchretrieval.geometry.turned import Turned
from sketchretrieval.parts import Mesh


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.integers(0, 10**6), st.integers(1, 12))
def test_any_soup_of_triangles_is_measured(seed, count):
    """Corners on a small grid give flat, doubled and crossing triangles, and faces through the axis."""
    corners = np.random.default_rng(seed).integers(-1, 2, (3 * count + 3, 3)).astype(float)
    corners[:3] = (0, -1, -1), (0, 1, -1), (0, 0, 2)
    row = mates.describe(Mesh(corners * 10, np.arange(len(corners)).reshape(-1, 3)))
    assert np.isfinite(row.view(np.float32)).all() and row["length"] >= 0


def test_a_two_sided_hair_on_the_axis_is_no_wall():
    hair = np.array([(2**-8, 0, 0), (2**-8, 2**-12, 0), (2**-8, 0, 5)])
    assert Turned(Mesh(hair, np.array([(0, 1, 2), (0, 2, 1)])), np.eye(4)).walls == []
