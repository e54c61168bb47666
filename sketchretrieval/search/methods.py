"""The ranking methods, by name."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sketchretrieval.describe import encoder, orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.network import TURNED
from sketchretrieval.describe.record import SCALE
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Pose
from sketchretrieval.search.index import Choice, Index, Ranked, Record
from sketchretrieval.sketch.frame import TURNS, frame
from sketchretrieval.sketch.sketch import Sketch

METHODS = ("fused", "words", "skeleton", "encoder", "orientation", "detail")


def rank(
    index: Index,
    sketch: Sketch,
    top: int,
    *,
    method: str = "fused",
    history: Sequence[Choice] = (),
    among: np.ndarray | None = None,
    like: Sequence[int] = (),
    unlike: Sequence[int] = (),
    words: Callable[[], Any] | None = None,
) -> list[Ranked]:
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    grey = canvases(frame(sketch.strokes)[None])
    field = orientation.fields(grey)
    maps = orientation.maps(np.concatenate([orientation.turned(field, turn) for turn in range(TURNS)]))
    weight = {"encoder": 1, "orientation": 0}.get(method, 0.5)
    queries = np.hstack([weight * encoder.encode(grey)[0][TURNED], (1 - weight) * maps]) / SCALE
    hits = index.nearest("views", queries.astype(np.float32), top, among)
    return [Ranked(int(s), max(0.0, float(c)), Pose(int(v), int(t))) for s, v, t, c in zip(*hits, strict=True)]


def rank_similar(
    index: Index,
    record: Record,
    top: int,
    *,
    method: str = "fused",
    among: np.ndarray | None = None,
    history: Sequence[Choice] = (),
    words: Callable[[], Any] | None = None,
) -> list[Ranked]:
    hits = index.nearest("views", record["views"][-8:].astype(np.float32) / SCALE**2 / 2, top, among)
    return [Ranked(int(s), min(1.0, float(c)), Pose(int(v))) for s, v, _, c in zip(*hits, strict=True)]
