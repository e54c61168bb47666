"""The encoder's architecture, shared by its numpy form and its training.

Channels come in groups of eight, one for each quarter turn and mirror image, and the eight share their weights (a
group convolution). Turning the input then only reorders the output, so one pass describes all eight orientations.
"""

from typing import NamedTuple

import numpy as np

from sketchretrieval.sketch.frame import TURNS, orient, turn_matrix


class Layer(NamedTuple):
    channels: int
    kernel: int
    stride: int
    padding: int

    @property
    def residual(self) -> bool:
        return self.stride == self.padding == 1


# Every stride covers its input symmetrically (96, 31, 15, 7, 4, 1), or turning would not commute with it.
LAYERS = (
    Layer(32, 6, 3, 0),
    Layer(64, 3, 2, 0),
    Layer(64, 3, 1, 1),
    Layer(128, 3, 2, 0),
    Layer(128, 3, 1, 1),
    Layer(128, 3, 1, 1),
    Layer(192, 3, 2, 1),
    Layer(192, 3, 1, 1),
    Layer(256, 4, 1, 0),
)
DIMENSIONS = LAYERS[-1].channels

_MATRICES = np.array([turn_matrix(turn) for turn in range(TURNS)])
# _UNDONE[g, h] is the orientation h followed by the inverse of g.
_UNDONE = np.einsum("gji,hjk,tik->ght", _MATRICES, _MATRICES, _MATRICES).argmax(axis=2)
# code[TURNED[t]] is the code of the image in orientation t.
TURNED = (np.arange(0, DIMENSIONS, TURNS)[:, None] + _UNDONE[:, None, :]).reshape(TURNS, DIMENSIONS)


def expand(shared: np.ndarray) -> np.ndarray:
    """A layer's filters (8 * out, 8 * in, k, k) from its shared ones (out, in, 8, k, k); for a plain image, 8 is 1."""
    plain = shared.shape[2] == 1
    filters = np.stack([orient(shared if plain else shared[:, :, _UNDONE[g]], g) for g in range(TURNS)], axis=1)
    return filters.reshape(TURNS * len(shared), -1, *shared.shape[-2:])
