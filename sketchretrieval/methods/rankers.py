"""The ranking methods, by name."""

from collections.abc import Callable, Sequence

import numpy as np

from sketchretrieval.methods.detail import ranking as detail
from sketchretrieval.methods.liu import words as liu
from sketchretrieval.methods.zhang import ranking as zhang
from sketchretrieval.search import fused, shortlist, similar
from sketchretrieval.search.index import Choice, Index, Ranked, Record
from sketchretrieval.search.readings import read
from sketchretrieval.sketch.frame import frame
from sketchretrieval.sketch.sketch import Sketch

METHODS = ("fused", "words", "skeleton", "encoder", "orientation", "detail")


def rank(
    index: Index,
    sketch: Sketch,
    top: int,
    *,
    words: Callable[[], liu.WordIndex],
    method: str = "fused",
    history: Sequence[Choice] = (),
    among: np.ndarray | None = None,
    like: Sequence[int] = (),
    unlike: Sequence[int] = (),
) -> list[Ranked]:
    """The `top` shapes for a sketch. Only `fused` is steered by `like`; every method leaves out what is `unlike`."""
    if len(unlike):
        among = np.setdiff1d(index.shapes if among is None else among, unlike)
    if method == "words":
        return liu.rank(words(), frame(sketch.strokes), top, history, among)
    if method == "skeleton":
        return zhang.rank(index, frame(sketch.strokes), top, among)
    if method == "detail":
        return detail.rank(index, sketch.strokes, top, among)
    readings = read(sketch.strokes)
    if method == "fused":
        return fused.rank(index, readings, top, history, among, like, unlike)
    return fused.as_found(shortlist.nearest(index, readings, top, among, float(method == "encoder")), readings)


def rank_similar(
    index: Index,
    record: Record,
    top: int,
    *,
    words: Callable[[], liu.WordIndex],
    method: str = "fused",
    among: np.ndarray | None = None,
    history: Sequence[Choice] = (),
) -> list[Ranked]:
    """The `top` shapes for a 3D model. The papers have their own ways; the other methods share one."""
    if method == "words":
        return liu.rank_similar(words(), record, top, history, among)
    if method == "skeleton":
        return zhang.rank_similar(index, record, top, among)
    return similar.rank(index, record, top, among)
