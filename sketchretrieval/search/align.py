"""An alignment that tolerates distortion: each patch of one drawing may slide a little to fit the other."""

import numpy as np
from numba import njit

from sketchretrieval.describe.orientation import CELLS, DIRECTIONS, pooling

_REACH = 2  # Cells that a patch may slide.
_BLOCK = 3  # A patch is 2 x 2 blocks of this many cells.
_SHIFTS = np.indices((2 * _REACH + 1,) * 2, np.float32).reshape(2, -1, 1) - _REACH
_STRAIN = 0.012 * np.square(_SHIFTS).sum(axis=0)  # What a shift takes off a patch's cosine.
_BLUR = pooling(CELLS, CELLS, 0.55)


def soften(fields: np.ndarray) -> np.ndarray:
    """Orientation fields (n, DIRECTIONS, CELLS, CELLS) as `align` compares them: blurred, and rooted."""
    soft = _BLUR @ (fields.reshape(-1, CELLS) @ _BLUR.T).reshape(fields.shape)
    return np.sqrt(soft, out=soft)


def align(drawn: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """For pairs of softened fields, (n, 2): how well the view explains the sketch, and the sketch the view."""
    return np.column_stack([_explained(drawn, seen), _explained(seen, drawn)])


def _explained(fixed: np.ndarray, sliding: np.ndarray) -> np.ndarray:
    cosines, shares = _patches(fixed, sliding)
    return ((cosines - _STRAIN).max(axis=1) * shares).sum(axis=1)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _patches(fixed: np.ndarray, sliding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each patch's cosine with `sliding` at each shift, (n, shifts, patches), and its share of `fixed`'s ink."""
    count, _, cells, _ = fixed.shape
    span, side, patches = 2 * _REACH + 1, cells + 2 * _REACH, (cells // _BLOCK + 1) ** 2
    cosines, shares = np.empty((count, span * span, patches), np.float32), np.empty((count, patches), np.float32)
    # Both fields lie flat with one row length, so that a shift is an offset and the loops are long.
    flat, still = (side + 1) * side, 0 * side  # A literal 0 would compile the helpers twice.
    one, other = np.zeros((DIRECTIONS, flat), np.float32), np.zeros((DIRECTIONS, flat), np.float32)
    products, squares = np.zeros(flat, np.float32), np.zeros(flat, np.float32)
    own, theirs = np.zeros(patches, np.float32), np.zeros(patches, np.float32)
    blocks = np.zeros((cells // _BLOCK + 2, side), np.float32)
    for n in range(count):
        for k in range(DIRECTIONS):
            for y in range(cells):
                for x in range(cells):
                    one[k, np.uint32(y * side + x)] = fixed[n, k, y, x]
                    other[k, np.uint32((y + _REACH) * side + x + _REACH)] = sliding[n, k, y, x]
        _multiply(other, other, still, squares, side * side)
        _multiply(one, one, still, products, cells * side)
        _pool(products, still, blocks, own)
        for shift in range(span * span):
            offset = shift // span * side + shift % span
            _multiply(one, other, offset, products, cells * side)
            _pool(products, still, blocks, cosines[n, shift])
            _pool(squares, offset, blocks, theirs)
            for i in range(patches):
                cosines[n, shift, i] /= np.sqrt(own[i] * theirs[i] + np.float32(1e-6))
        ink = np.float32(1e-12)
        for i in range(patches):
            ink += own[i]
        for i in range(patches):
            shares[n, i] = own[i] / ink
    return cosines, shares


@njit(cache=True, nogil=True, fastmath=True)
def _multiply(one: np.ndarray, other: np.ndarray, offset: int, products: np.ndarray, count: int) -> None:
    for i in range(count):
        total = np.float32(0)
        for k in range(DIRECTIONS):
            total += one[k, np.uint64(i)] * other[k, np.uint64(i + offset)]
        products[i] = total


@njit(cache=True, nogil=True, fastmath=True)
def _pool(values: np.ndarray, offset: int, blocks: np.ndarray, sums: np.ndarray) -> None:
    across, side = blocks.shape[0] - 2, blocks.shape[1]
    for y in range(across):
        for x in range(across):
            total = np.float32(0)
            for v in range(_BLOCK):
                for u in range(_BLOCK):
                    total += values[np.uint64(offset + (y * _BLOCK + v) * side + x * _BLOCK + u)]
            blocks[y + 1, x + 1] = total
    for y in range(across + 1):
        for x in range(across + 1):
            sums[np.uint64(y * (across + 1) + x)] = (
                blocks[y, x] + blocks[y, x + 1] + blocks[y + 1, x] + blocks[y + 1, x + 1]
            )
