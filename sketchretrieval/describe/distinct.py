"""The views of a shape that differ from each other, however they are turned."""

from typing import NamedTuple

import numpy as np

from sketchretrieval.describe import orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.errors import InputError
from sketchretrieval.render import lines, symmetry
from sketchretrieval.render.model import Model
from sketchretrieval.render.views import CAMERAS, KINDS, SEE_THROUGH

# For each kind of view, how alike two orientation maps are when they show the same picture. Straight-on views are
# drawn most often, so a few small holes must tell them apart.
_SAME = np.array([0.997, 0.985, 0.975, 0.975, 0.975])[KINDS]
_SYMMETRIC = 0.98  # The straight-on views are drawn regardless, and at a slant a difference this small is lost.


class Distinct(NamedTuple):
    """Arrays with a row for each distinct view."""

    views: np.ndarray  # Rows of `render.views.CAMERAS`.
    images: np.ndarray
    canvases: np.ndarray
    maps: np.ndarray  # (n, TURNS, dimensions).
    copies: np.ndarray  # How many of all the views look like it.


def distinct(model: Model) -> Distinct:
    witnesses = _drawn(model, np.arange(symmetry.WITNESSES))
    originals = symmetry.originals(_likeness(witnesses.maps) >= _SYMMETRIC)
    others = _drawn(model, np.unique(originals)[symmetry.WITNESSES :])
    drawn = Distinct(*map(np.concatenate, zip(witnesses, others, strict=True)))
    same = _likeness(drawn.maps).max(axis=0) >= _SAME[drawn.views]

    wide, tall = (drawn.images.any(axis=axis).sum(axis=1) > 2 for axis in (1, 2))
    usable = wide & tall if (wide & tall).any() else wide | tall
    if not usable.any():
        raise InputError("the shape has no surface to draw")
    kept = []
    for row in range(len(usable)):
        if usable[row]:
            kept.append(row)
            usable &= ~same[row]
    return Distinct(*(column[kept] for column in drawn._replace(copies=same @ np.bincount(originals)[drawn.views])))


def _drawn(model: Model, views: np.ndarray) -> Distinct:
    images = lines.draw(model, CAMERAS[views[KINDS[views] != SEE_THROUGH]])
    # The views with hidden lines follow the straight-on ones, camera for camera.
    through = lines.hidden(model, CAMERAS[views[KINDS[views] == SEE_THROUGH]])
    images = np.concatenate([images, images[: len(through)] | through])
    grey = canvases(images)
    return Distinct(views, images, grey, orientation.turned_maps(orientation.fields(grey)), np.ones(len(views)))


def _likeness(maps: np.ndarray) -> np.ndarray:
    return maps.transpose(1, 0, 2) @ maps[:, 0].T
