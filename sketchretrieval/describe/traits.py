"""A few plain numbers about each view, from which the search judges how likely someone is to draw it."""

import numpy as np

from sketchretrieval.render import views

ASPECT, INK, BREADTH, RICHNESS, COPIES, KIND = range(6)
UP = slice(6, 8)


def looks(images: np.ndarray) -> np.ndarray:
    """For (n, h, w) line images, the logarithms of width over height and of ink over the perimeter of its box."""
    width, height = (_span(images.any(axis=axis)) + 3 for axis in (1, 2))
    return np.log([width / height, (np.count_nonzero(images, axis=(1, 2)) + 1) / (2 * (width + height))]).T


def traits(images: np.ndarray, vertices: np.ndarray, copies: np.ndarray, up: int) -> np.ndarray:
    """A row for each of `views.CAMERAS`: its two `looks`; its box's area and its ink against the most that a view of
    its kind has; how many views look the same; its kind; and where the model's axis `up` points in it."""
    sample = vertices[:: len(vertices) // 500 + 1]
    breadth = np.log(np.ptp(views.CAMERAS[:, :2] @ sample.T, axis=2) + 0.02).sum(axis=1)
    richness = np.log(np.count_nonzero(images, axis=(1, 2)) + 1.0)
    for kind in np.unique(views.KINDS):
        for column in (breadth, richness):
            column[kind == views.KINDS] -= column[kind == views.KINDS].max()
    columns = [looks(images), breadth, richness, np.log(copies), views.KINDS, views.CAMERAS[:, :2, up]]
    return np.column_stack(columns).astype(np.float16)


def _span(inked: np.ndarray) -> np.ndarray:
    return inked.shape[1] - inked[:, ::-1].argmax(axis=1) - inked.argmax(axis=1)
