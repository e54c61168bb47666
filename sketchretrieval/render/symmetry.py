"""Views that need no drawing, because the part's symmetry makes them copies of others."""

from functools import cache
from itertools import permutations, product

import numpy as np

from sketchretrieval.render.views import CAMERAS, KINDS, SEE_THROUGH
from sketchretrieval.sketch.frame import TURNS, turn_matrix

WITNESSES = int(np.count_nonzero(KINDS <= SEE_THROUGH))
# A cube's 48 symmetries, the identity first, and the 24 of them that do not mirror.
CUBE = np.array(
    [np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
)
RIGHT_ANGLES = CUBE[np.linalg.det(CUBE) > 0]


def originals(same: np.ndarray) -> np.ndarray:
    """For each view, the first one that shows the same picture. The first WITNESSES views stand for themselves.

    `same[turn, a, b]` says whether witness a, in that orientation, looks like witness b. Those views see the part from
    all six sides, inside and out, so a turn or mirroring of the part that leaves them unchanged is a symmetry.
    """
    view, turn = _moves()
    symmetric = same[turn[:, :WITNESSES], view[:, :WITNESSES], np.arange(WITNESSES)].all(axis=1)
    symmetric[0] = True
    return np.concatenate([np.arange(WITNESSES), view[symmetric, WITNESSES:].min(axis=0)])


@cache
def _moves() -> tuple[np.ndarray, np.ndarray]:
    """For each of a cube's 48 symmetries and each view, the view and orientation that show the part so moved."""
    moved = CAMERAS @ CUBE[:, None]
    # The direction of sight names the view, since opposite views are mirror images in their first two rows.
    view = (moved[:, :, 2] @ CAMERAS[:, 2].T + (KINDS[:, None] == KINDS)).argmax(axis=2)
    turned = np.array([turn_matrix(turn) for turn in range(TURNS)]) @ CAMERAS[:, None, :2]
    errors = np.abs(turned[view] - moved[:, :, None, :2]).sum(axis=(3, 4))
    # An oblique view recedes unequally across and down, so some symmetries take it to no other.
    return np.where(errors.min(axis=2) < 1e-3, view, np.arange(len(KINDS))), errors.argmin(axis=2)
