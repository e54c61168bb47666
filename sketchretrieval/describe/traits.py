"""A few plain numbers about each view, from which the search judges how likely someone is to draw it."""

import numpy as np

from sketchretrieval.describe.distinct import Distinct
from sketchretrieval.render.views import CAMERAS, KINDS

ASPECT, INK, BREADTH, RICHNESS, COPIES, KIND = range(6)
UP = slice(6, 8)


def looks(images: np.ndarray) -> np.ndarray:
    """For (n, h, w) line images, the logarithms of width over height and of ink over the perimeter of its box."""
    width, height = (_span(images.any(axis=axis)) + 3 for axis in (1, 2))
    return np.log([width / height, _ink(images) / (2 * (width + height))]).T


def traits(seen: Distinct, vertices: np.ndarray, up: int) -> np.ndarray:
    """A row for each view: its two `looks`; its box's area and its ink against the most that a view of its kind has;
    how many views look the same; its kind; and where the model's axis `up` points in it."""
    cameras, kinds = CAMERAS[seen.views, :2], KINDS[seen.views]
    breadth = np.log(np.ptp(cameras @ vertices[:: len(vertices) // 2000 + 1].T, axis=2) + 0.02).sum(axis=1)
    richness = np.log(_ink(seen.images))
    for kind in np.unique(kinds):
        for column in (breadth, richness):
            column[kinds == kind] -= column[kinds == kind].max()
    columns = [looks(seen.images), breadth, richness, np.log(seen.copies.clip(1)), kinds, cameras[..., up]]
    return np.column_stack(columns).astype(np.float16)


def _ink(images: np.ndarray) -> np.ndarray:
    return np.array([np.count_nonzero(image) + 1.0 for image in images])


def _span(inked: np.ndarray) -> np.ndarray:
    return inked.shape[1] - inked[:, ::-1].argmax(axis=1) - inked.argmax(axis=1)
