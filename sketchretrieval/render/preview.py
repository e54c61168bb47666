"""The small mesh that the index keeps, from which a part is shown without opening its file."""

from collections.abc import Callable

import numpy as np

from sketchretrieval.render.model import Model, smooth, thin

Arrays = Callable[[str], np.ndarray]

_MOST_FACES = 5000
_STEPS = 2047
_MIRROR_CELL = 0.03


def arrays(model: Model) -> dict[str, np.ndarray]:
    """Vertices and faces are stored as differences down each column, which compress to a third."""
    small = thin(model, _MOST_FACES)
    return {
        "vertices": np.diff(np.rint(small.vertices.T * _STEPS), prepend=0).astype(np.int16),
        "faces": np.diff(small.faces.T, prepend=0).astype(np.int32 if len(small.vertices) >> 15 else np.int16),
        "placement": model.placement,
        "symmetric": np.array([_symmetric(model.vertices)]),
    }


def load(array: Arrays) -> Model:
    """The model in a shape's record; `array` fetches that record's arrays by name."""
    return smooth(vertices(array), array("faces").cumsum(axis=1).T, array("placement"))


def vertices(array: Arrays) -> np.ndarray:
    """The (n, 3) vertices of that model, which take less time than the whole."""
    return array("vertices").cumsum(axis=1).T / _STEPS


def _symmetric(vertices: np.ndarray) -> bool:
    """Whether the model is its own mirror image in one of its axes' planes, to within a cell of a coarse grid."""
    side = 2 * round(1 / _MIRROR_CELL) + 3
    cells = tuple(np.rint(vertices.T / _MIRROR_CELL).astype(np.intp) + side // 2)
    near = np.zeros((side,) * 3, bool)
    near[cells] = True
    for axis in range(3):
        near = near | np.roll(near, 1, axis) | np.roll(near, -1, axis)
    return any(np.flip(near, axis)[cells].mean() > 0.99 for axis in range(3))
