"""The sketch encoder, run on numpy. `training/` makes its weights."""

import zlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sketchretrieval.describe.network import LAYERS, Layer, expand
from sketchretrieval.sketch.frame import TURNS

WEIGHTS = Path(__file__).with_name("encoder.npz")
VERSION = f"{zlib.crc32(WEIGHTS.read_bytes()):08x}"
_BATCH = 48

# Winograd's F(4, 3) (Lavin and Gray 2016): a 3 x 3 filter makes a tile of 4 x 4 outputs with 36 products, not 144.
_TILE = 4
_POWERS = [np.vstack([np.vander([0, 1, -1, 2, -0.5], n, True), np.eye(n)[-1]]) for n in (_TILE + 2, 3, _TILE)]
_INPUT, _FILTER, _OUTPUT = np.linalg.inv(_POWERS[0]).T, _POWERS[1], _POWERS[2].T


def encode(canvases: np.ndarray) -> np.ndarray:
    """Unit codes (n, DIMENSIONS) of (n, CANVAS, CANVAS) canvases. `network.TURNED` gives their other orientations."""
    codes = np.concatenate([_forward(batch) for batch in np.array_split(canvases, (len(canvases) - 1) // _BATCH + 1)])
    return codes / np.linalg.norm(codes, axis=1, keepdims=True)


def _forward(canvases: np.ndarray) -> np.ndarray:
    maps = canvases.transpose(1, 2, 0)[..., None]  # Rows, columns, images, channels.
    for layer, (filters, bias) in zip(LAYERS, _weights(), strict=True):
        result = _residual(maps, filters) if layer.residual else _convolved(maps, filters, layer)
        result += bias
        maps = result if layer is LAYERS[-1] else np.maximum(result, 0, out=result)
    return maps[0, 0]


def _convolved(maps: np.ndarray, filters: np.ndarray, layer: Layer) -> np.ndarray:
    if layer.padding:
        maps = np.pad(maps, ((1, 1), (1, 1), (0, 0), (0, 0)))
    windows = sliding_window_view(maps, (layer.kernel,) * 2, axis=(0, 1))[:: layer.stride, :: layer.stride]
    return (windows.transpose(0, 1, 2, 4, 5, 3).reshape(-1, len(filters)) @ filters).reshape(*windows.shape[:3], -1)


def _residual(maps: np.ndarray, filters: np.ndarray) -> np.ndarray:
    side, into, back = len(maps), *_tiling(len(maps))
    tiles = into @ (into @ maps.reshape(side, -1)).reshape(len(into), side, -1)
    products = tiles.reshape(len(_INPUT), len(into) // len(_INPUT), len(_INPUT), -1, maps.shape[-1]) @ filters
    result = (back @ (back @ products.reshape(tiles.shape)).reshape(len(into), -1)).reshape(maps.shape)
    return np.add(result, maps, out=result)


@cache
def _tiling(side: int) -> tuple[np.ndarray, np.ndarray]:
    """The matrices that take a row of a map to its transformed tiles, and their products back to a row."""
    starts = range(0, side, _TILE)
    into = np.stack([_INPUT @ np.eye(len(_INPUT), side, start - 1) for start in starts], axis=1)
    back = np.stack([np.eye(side, _TILE, -start) @ _OUTPUT for start in starts], axis=2)
    return into.reshape(-1, side).astype(np.float32), back.reshape(side, -1).astype(np.float32)


@cache
def _weights() -> list[tuple[np.ndarray, np.ndarray]]:
    weights, transform = [], np.kron(_FILTER, _FILTER).astype(np.float32)
    with np.load(WEIGHTS) as stored:
        for i, layer in enumerate(LAYERS):
            filters = expand(stored[f"filters{i}"].astype(np.float32)).transpose(2, 3, 1, 0).reshape(-1, layer.channels)
            if layer.residual:
                filters = (transform @ filters.reshape(9, -1)).reshape(len(_INPUT), 1, len(_INPUT), -1, layer.channels)
            weights.append((filters, stored[f"bias{i}"].repeat(TURNS)))
    return weights
