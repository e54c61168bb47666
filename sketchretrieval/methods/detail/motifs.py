"""Features as people draw them alone: a slot, or a pattern of holes, without the lines that lie among or beside them.

They are the islands of ink in a straight-on view, so a mesh has them too.
"""

from collections.abc import Iterator

import numpy as np

from sketchretrieval.describe.islands import islands
from sketchretrieval.describe.orientation import CELL, fields
from sketchretrieval.methods.detail import descriptor
from sketchretrieval.sketch.frame import fit, tilt_matrix

SIZE = 64  # Of a motif's picture, and of a detail sketch's: about what a feature measures on a view.
WHOLE = np.array([[0.5, 0.5, 1]], np.float32) * SIZE / CELL  # The window that holds such a picture.
_MOST = 10  # Of one view.
_LEAST_INK, _MOST_FIGURES = 6, 200
_EQUAL = 0.12  # Islands whose spreads differ by less, in proportion, are one pattern.


def describe(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `descriptor.describe`, but that the number of the image has a fraction, which numbers its motif."""
    rows, drawn = [], []
    for view, image in enumerate(images):
        for number, (points, tilt) in enumerate(motifs(image)):
            low, high = points.min(axis=0), points.max(axis=0) + 1
            rows.append((view + (number + 1) / (_MOST + 1), *(low + high) / 2 / CELL, (high - low).max() / CELL))
            drawn.append(picture(points, tilt))
    if not rows:
        return np.zeros((0, 4), np.float32), np.zeros((0, descriptor.DIMENSIONS), np.float32)
    pooled = np.concatenate([descriptor.pool(field, WHOLE, descriptor.GRID) for field in fields(np.array(drawn))])
    return np.array(rows, np.float32), descriptor.vectors(pooled)


def picture_at(image: np.ndarray, place: float) -> np.ndarray:
    """The picture of the motif whose row starts with `place`, from its view's line image."""
    return picture(*motifs(image)[round(place % 1 * (_MOST + 1)) - 1])


def picture(points: np.ndarray, tilt: float) -> np.ndarray:
    """Pixels of ink as a framed grey image, whose lines stay whole however much they are enlarged."""
    points = points @ tilt_matrix(tilt).T
    scale, offset = fit(points, SIZE)
    apart = (np.arange(SIZE) - (points * scale + offset).T[..., None]) / max(0.5, 0.55 * scale)
    across, down = np.exp(-0.5 * np.square(apart, dtype=np.float32).clip(max=40))
    return (down.T @ across).clip(max=1)


def motifs(image: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """The (n, 2) pixels of each, and the angle by which it is turned."""
    owners, points = islands(image), np.argwhere(image)[:, ::-1]
    _outline, *inner = np.split(points[np.argsort(owners, kind="stable")], np.cumsum(np.bincount(owners))[:-1])
    return list(_grouped([figure for figure in inner if len(figure) >= _LEAST_INK][:_MOST_FIGURES]))[:_MOST]


def _grouped(figures: list[np.ndarray]) -> Iterator[tuple[np.ndarray, float]]:
    if not figures:
        return
    centres = np.array([figure.mean(axis=0) for figure in figures])
    moments = np.array(
        [(one - centre).T @ (one - centre) / len(one) for one, centre in zip(figures, centres, strict=True)]
    )
    spreads, left = np.sqrt(np.linalg.eigvalsh(moments) + 1), np.ones(len(figures), bool)
    for first in np.argsort(-spreads[:, 1], kind="stable"):
        if not left[first]:
            continue
        group = np.flatnonzero(left & (abs(np.log(spreads / spreads[first])).max(axis=1) < _EQUAL))
        left[group] = False
        if len(figures[first]) > 4 * _LEAST_INK and np.linalg.norm(figures[first] - centres[first], axis=1).std() > 0.6:
            yield figures[first], 0.0  # A plain round hole is in nearly every part.
        if len(group) < 2 or np.ptp(centres[group], axis=0).max() < spreads[first, 1]:
            continue
        pattern, radii = (
            np.concatenate([figures[i] for i in group]),
            np.hypot(*(centres[group] - centres[group].mean(axis=0)).T),
        )
        yield pattern, 0.0
        if len(group) > 2 and radii.std() < 0.08 * radii.mean():  # A bolt circle, which may be drawn at another phase.
            yield pattern, np.pi / len(group)
            within = [one for one in figures if np.hypot(*(one - centres[group].mean(axis=0)).T).max() < radii.min()]
            if within:
                yield np.concatenate([pattern, max(within, key=len)]), 0.0
