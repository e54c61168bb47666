"""What the page about one match shows."""

import numpy as np

from sketchretrieval.geometry.feature import Listed
from sketchretrieval.library.features import listed
from sketchretrieval.parts import Pose
from sketchretrieval.render import shade
from sketchretrieval.render.preview import Arrays
from sketchretrieval.service.drawing import normalised
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests.part import Details, Features, GetDetails, GetFeatures, GetView, View
from sketchretrieval.sketch.frame import MARGIN, SIZE


@answers(GetDetails)
def details(engine: Engine, asked: GetDetails) -> Details:
    tile = asked.tile
    library = engine.library_of(tile.part)
    left, top, right, bottom = tile.pose.place or (MARGIN / SIZE,) * 2 + (1 - MARGIN / SIZE,) * 2
    centre, scale = complex(left + right - 1, top + bottom - 1) / 2, max(right - left, bottom - top)
    flipped = shade.is_flipped(library.arrays(tile.part), tile.pose)
    overlay = tuple(
        tuple(centre + scale * (-point.conjugate() if flipped else point) for point in stroke)
        for stroke in normalised(() if tile.score is None else asked.drawing)
    )
    return Details(overlay, tuple(library.used_in(tile.part)))


@answers(GetFeatures)
def features(engine: Engine, asked: GetFeatures) -> Features:
    part, pose = asked.tile.part, asked.tile.pose
    library = engine.library_of(part)
    rows = listed(part, asked.unsaved, library.limits)
    if not pose.place:
        return Features(tuple(rows))
    projection, place = projection_of(library.arrays(part), pose), np.reshape(pose.place, (2, 2))
    fits = [_fit(row, projection, place) for row in rows]
    return Features(tuple(rows), int(np.argmax(fits)) if any(fits) else None)


@answers(GetView)
def view(engine: Engine, asked: GetView) -> View:
    of = asked.picture
    return View(engine.answer(of), projection_of(engine.library_of(of.part).arrays(of.part), of.pose, of.spin))


def projection_of(arrays: Arrays, pose: Pose, spin: tuple[float, float] = (0.0, 0.0)) -> np.ndarray:
    *ends, origin = shade.locate(arrays, pose, np.eye(4, 3), spin)
    return np.array([*(ends - origin), origin])


def _fit(row: Listed, projection: np.ndarray, place: np.ndarray) -> float:
    """How well a feature fills a box on the picture: all of it, or a little less well, some members of its pattern."""
    points = row.lines.reshape(-1, 3) @ projection[:3] + projection[3]
    near = np.abs(points - place.mean(axis=0)) < 0.6 * np.ptp(place, axis=0)
    some = points[near.all(axis=1)] if row.feature and len(row.feature.frames) > 1 else points[:0]
    fit = max(_overlap(points, place), 0.8 * _overlap(some, place))
    return fit / 2 if row.kind in ("chamfer", "round") else fit  # Those follow the outline of what was drawn.


def _overlap(points: np.ndarray, box: np.ndarray) -> float:
    """Intersection over union of a box, (2, 2), and the one round some points."""
    if not len(points):
        return 0.0
    low, high = points.min(axis=0), points.max(axis=0)
    shared = (np.minimum(high, box[1]) - np.maximum(low, box[0])).clip(0).prod()
    return float(shared and shared / ((high - low).prod() + np.ptp(box, axis=0).prod() - shared))
