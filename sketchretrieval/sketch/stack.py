"""Line images in one array of bytes, each compressed alone: a search wants one or two of a part's hundred."""

import zlib
from collections.abc import Iterable

import numpy as np

from sketchretrieval.sketch.frame import SIZE, pack, unpack

_BOUND = np.dtype("<u4")
_BARE = -zlib.MAX_WBITS  # No header or checksum; the store has its own.


def stacked(images: np.ndarray) -> np.ndarray:
    """For (n, SIZE, SIZE) images: the n + 1 bounds of their bytes, then those."""
    parts = [zlib.compress(bits.tobytes(), 4, _BARE) for bits in pack(images)]
    bounds = np.cumsum([_BOUND.itemsize * (len(parts) + 1), *map(len, parts)]).astype(_BOUND)
    return np.frombuffer(b"".join([bounds.tobytes(), *parts]), np.uint8)


def taken(places: Iterable[tuple[np.ndarray, int]]) -> np.ndarray:
    """The images at pairs of a stack and a row."""
    parts = []
    for stack, row in places:
        start, end = np.frombuffer(stack.data, _BOUND, 2, int(row) * _BOUND.itemsize).tolist()
        parts.append(zlib.decompress(stack[start:end].data, _BARE))
    return unpack(np.frombuffer(b"".join(parts), np.uint8).reshape(-1, SIZE, SIZE // 8))
