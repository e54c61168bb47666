"""An alignment that tolerates distortion: each patch of one drawing may slide a little to fit the other."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from sketchretrieval.describe.orientation import CELLS, DIRECTIONS, pooling

_REACH = 2  # Cells that a patch may slide.
_BLOCK = 3  # A patch is 2 x 2 blocks of this many cells.
_SPAN, _SIDE = 2 * _REACH + 1, CELLS + 2 * _REACH
_SHIFTS = np.arange(-_REACH, _REACH + 1, dtype=np.float32)
_STRAIN = 0.012 * (_SHIFTS[:, None] ** 2 + _SHIFTS**2)[..., None, None]  # What a shift takes off a patch's cosine.
_BLUR = pooling(CELLS, CELLS, 0.55)
_BATCH = 16  # Keeps the products in the processor's cache.

# _PATCHES[shift, patch, cell] sums a padded row over each patch, when the patches have slid by _SHIFTS[shift].
_OWN = np.isin(np.arange(CELLS // _BLOCK + 1)[:, None] - np.arange(CELLS) // _BLOCK, (0, 1))
_PATCHES = np.array([np.pad(_OWN, ((0, 0), (shift, _SPAN - 1 - shift))) for shift in range(_SPAN)], np.float32)
# The same for the products at each shift, which lie where the sketch's cells do: its own patches, and the view's.
_BOTH = np.array([_PATCHES[[_REACH] * _SPAN], _PATCHES[::-1]])
_DOWN = _BOTH[..., _REACH:-_REACH].copy()


def soften(fields: np.ndarray) -> np.ndarray:
    """Orientation fields (n, DIRECTIONS, CELLS, CELLS) as `align` compares them: blurred, and rooted."""
    soft = _BLUR @ (fields.reshape(-1, CELLS) @ _BLUR.T).reshape(fields.shape)
    return np.sqrt(soft, out=soft)


def align(drawn: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """For pairs of softened fields, (n, 2): how well the view explains the sketch, and the sketch the view."""
    return np.concatenate([_align(drawn[i : i + _BATCH], seen[i : i + _BATCH]) for i in range(0, len(drawn), _BATCH)])


def _align(drawn: np.ndarray, seen: np.ndarray) -> np.ndarray:
    count, patches = len(drawn), len(_OWN)
    # The pairs come last, so that every loop is long and every sum over cells is a matrix product.
    padded = np.zeros((2, DIRECTIONS, _SIDE + 2, _SIDE, count), np.float32)
    for field, inner in zip((drawn, seen), padded[:, :, _REACH + 1 : -_REACH - 1, _REACH:-_REACH], strict=True):
        inner[:] = field.transpose(1, 2, 3, 0)
    # With each direction's rows end to end, a shift is an offset.
    flat, row = padded.reshape(2, DIRECTIONS, -1), _SIDE * count
    fixed = flat[0, :, (_REACH + 1) * row : -(_REACH + 1) * row]
    slid = as_strided(
        flat[1, :, row - _REACH * count :], (_SPAN, _SPAN, *fixed.shape), padded.strides[2:4] + fixed.strides
    )
    products = np.einsum("kp,vukp->vup", fixed, slid).reshape(_SPAN, _SPAN, CELLS, row)
    products = (_DOWN[:, :, None] @ products).reshape(2, _SPAN, _SPAN, patches, _SIDE, count)
    products = (_BOTH[:, None, :, None] @ products).reshape(2, _SPAN, _SPAN, -1, count)
    products[1] = products[1, ::-1, ::-1]

    squares = np.einsum("fkp,fkp->fp", flat, flat)[:, row:-row].reshape(2, 1, _SIDE, row)
    squares = (_PATCHES @ squares).reshape(2, _SPAN, 1, patches, _SIDE, count)
    squares = (_PATCHES[:, None] @ squares).reshape(products.shape)
    own = squares[:, _REACH, _REACH]
    cosines = products / np.sqrt(own[:, None, None] * squares[::-1] + np.float32(1e-6)) - _STRAIN
    return ((cosines.max(axis=(1, 2)) * own).sum(axis=1) / (own.sum(axis=1) + 1e-12)).T
