"""A shape's representative views (Liu 2013, IV), chosen when the method is first asked for."""

from collections.abc import Callable

import numpy as np

from sketchretrieval.describe.descriptor import Array, Descriptor, Record, Subject
from sketchretrieval.describe.views import VIEWS, images
from sketchretrieval.methods.liu import keyframes
from sketchretrieval.methods.ordering import nearest_cameras
from sketchretrieval.render import lines
from sketchretrieval.sketch.frame import pack, unpack
from sketchretrieval.sketch.stack import taken


def representatives(subject: Subject, step: int | None = None) -> Record:
    """Chosen among the stored views or, given a `step` in degrees, among those of the paper's own sphere.

    `key_views` lists the representatives that are stored views, then the nearest stored view to each of `key_lines`.
    """
    cameras, axes = subject.array("cameras"), keyframes.principal_axes(subject.model)
    straight = np.abs(cameras[:, 2]).max(axis=1) > 0.999
    rows, sphere = np.flatnonzero(straight), np.empty((0, 3, 3))
    if step:
        sphere = keyframes.sphere(axes, step)
    else:
        path = keyframes.zigzag(axes, cameras)
        rows = np.concatenate([rows, path[~straight[path]]])
    drawn = lines.draw(subject.model, sphere)
    chosen = keyframes.representatives(np.concatenate([images(subject)[rows], drawn]), int(straight.sum()))
    views = np.concatenate([rows, nearest_cameras(sphere, cameras)])[chosen]
    return {"key_views": views.astype(np.int16), "key_lines": pack(drawn[chosen[chosen >= len(rows)] - len(rows)])}


def key_images(array: Callable[[str], np.ndarray]) -> np.ndarray:
    """A record's representative line images. Its array `key_views` has the stored view to show for each."""
    own = array("key_lines")
    views, stack = array("key_views"), array("lines")
    return np.concatenate([taken((stack, view) for view in views[: len(views) - len(own)]), unpack(own)])


KEY_VIEWS = Descriptor(
    "keys",
    2,
    "demand",
    {"key_views": Array(np.int16, ("representative",)), "key_lines": Array(np.uint8, ("image", "y", "x in bits"))},
    representatives,
    (VIEWS,),
)
