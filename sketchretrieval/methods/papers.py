"""What a shape's record holds for Liu's words and for Zhang's skeletons."""

import os
from collections.abc import Callable

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.methods.liu import keyframes
from sketchretrieval.methods.zhang import endpoints, lightfield, outline
from sketchretrieval.methods.zhang.skeleton import skeletons
from sketchretrieval.render import lines
from sketchretrieval.render.model import Model
from sketchretrieval.sketch.frame import SIZE, pack, unpack
from sketchretrieval.sketch.stack import taken

STEP_VARIABLE = "SKETCHRETRIEVAL_VIEW_STEP"


def view_step() -> int | None:
    """The degrees between the views of Liu's sphere, if the environment asks for one in place of the standard views."""
    text = os.environ.get(STEP_VARIABLE, "").strip()
    if text and not (text.isdecimal() and 5 <= int(text) <= 90):
        raise InputError(f"{STEP_VARIABLE} must be a whole number of degrees from 5 to 90, not {text!r}")
    return int(text) if text else None


def version() -> str:
    """Changes when `describe` would give other arrays."""
    return f"2.{view_step() or 0}"


def describe(model: Model, cameras: np.ndarray, images: np.ndarray) -> dict[str, np.ndarray]:
    """The arrays for both papers. `cameras` and `images` are the record's views, row for row."""
    return _for_words(model, cameras, images, view_step()) | _for_skeletons(model, cameras)


def key_images(array: Callable[[str], np.ndarray]) -> np.ndarray:
    """A record's representative line images. Its array `key_views` has the stored view to show for each."""
    own = array("key_lines")
    views, stack = array("key_views"), array("lines")
    return np.concatenate([taken((stack, view) for view in views[: len(views) - len(own)]), unpack(own)])


def _for_words(model: Model, cameras: np.ndarray, images: np.ndarray, step: int | None) -> dict[str, np.ndarray]:
    """`key_views` lists the representatives that are stored views, then the nearest to each of `key_lines`."""
    axes = keyframes.principal_axes(model)
    straight = np.abs(cameras[:, 2]).max(axis=1) > 0.999
    rows, sphere = np.flatnonzero(straight), np.empty((0, 3, 3))
    if step:
        sphere = keyframes.sphere(axes, step)
    else:
        path = keyframes.zigzag(axes, cameras)
        rows = np.concatenate([rows, path[~straight[path]]])
    drawn = np.array([lines.draw(model, camera) for camera in sphere], bool).reshape(-1, SIZE, SIZE)
    chosen = keyframes.representatives(np.concatenate([images[rows], drawn]), int(straight.sum()))
    views = np.concatenate([rows, _nearest(sphere, cameras)])[chosen]
    return {"key_views": views.astype(np.int16), "key_lines": pack(drawn[chosen[chosen >= len(rows)] - len(rows)])}


def _for_skeletons(model: Model, cameras: np.ndarray) -> dict[str, np.ndarray]:
    """A row of `skeleton_views` is the stored view to show, the number of rows in `skeleton_ends`, and a signature."""
    regions = np.array([outline.enclosed(lines.silhouette(model, camera)) for camera in lightfield.CAMERAS])
    ends = [endpoints.histograms(skeleton) for skeleton in skeletons(regions)]
    columns = _nearest(lightfield.CAMERAS, cameras), list(map(len, ends)), list(map(lightfield.signature, regions))
    return {"skeleton_views": np.column_stack(columns).astype(np.int16), "skeleton_ends": np.concatenate(ends)}


def _nearest(wanted: np.ndarray, cameras: np.ndarray) -> np.ndarray:
    """The camera that looks most nearly the same way as each wanted one, or failing that the opposite way."""
    cosines = wanted[:, 2] @ cameras[:, 2].T
    return (np.abs(cosines) + 0.01 * cosines).argmax(axis=1)
