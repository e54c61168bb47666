"""The sketch encoder, run on numpy. `training/` makes its weights."""

import zlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sketchretrieval.describe.network import LAYERS, expand
from sketchretrieval.sketch.frame import TURNS

WEIGHTS = Path(__file__).with_name("encoder.npz")
VERSION = f"{zlib.crc32(WEIGHTS.read_bytes()):08x}"
_BATCH = 8  # Keeps a layer's unrolled input in the processor's cache.


def encode(canvases: np.ndarray) -> np.ndarray:
    """Unit codes (n, DIMENSIONS) of (n, CANVAS, CANVAS) canvases. `network.TURNED` gives their other orientations."""
    codes = np.concatenate([_forward(canvases[i : i + _BATCH, :, :, None]) for i in range(0, len(canvases), _BATCH)])
    return codes / np.linalg.norm(codes, axis=1, keepdims=True)


def _forward(maps: np.ndarray) -> np.ndarray:
    for layer, (filters, bias) in zip(LAYERS, _weights(), strict=True):
        count, side, _, channels = maps.shape
        padded = maps
        if layer.padding:
            padded = np.zeros((count, side + 2, side + 2, channels), np.float32)
            padded[:, 1:-1, 1:-1] = maps
        windows = sliding_window_view(padded, (layer.kernel,) * 2, axis=(1, 2))[:, :: layer.stride, :: layer.stride]
        result = windows.transpose(0, 1, 2, 4, 5, 3).reshape(-1, len(filters)) @ filters
        result += bias
        result = result.reshape(*windows.shape[:3], -1)
        if layer.residual:
            result += maps
        maps = result if layer is LAYERS[-1] else np.maximum(result, 0, out=result)
    return maps.reshape(len(maps), -1)


@cache
def _weights() -> list[tuple[np.ndarray, np.ndarray]]:
    with np.load(WEIGHTS) as stored:
        return [
            (
                expand(stored[f"filters{i}"].astype(np.float32)).transpose(2, 3, 1, 0).reshape(-1, layer.channels),
                stored[f"bias{i}"].repeat(TURNS),
            )
            for i, layer in enumerate(LAYERS)
        ]
