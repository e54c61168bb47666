"""What the page about one match shows."""

from itertools import product

import numpy as np

from sketchretrieval.parts import Box
from sketchretrieval.render import shade
from sketchretrieval.service.drawing import normalised
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests.part import Details, FeatureRow, Features, GetDetails, GetFeatures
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
    from sketchretrieval.cad.reuse import reuse

    tile = asked.tile
    arrays = engine.library_of(tile.part).arrays(tile.part)
    rows = []
    for feature in reuse.features(tile.part) if asked.known is None else asked.known:
        corners = np.array(list(product(*zip(*feature.box, strict=True))))
        seen = np.clip(shade.locate(arrays, tile.pose, corners), 0, 1)
        (left, top), (right, bottom) = seen.min(axis=0).tolist(), seen.max(axis=0).tolist()
        rows.append(FeatureRow(feature.name, feature.label, feature.kind, (left, top, right, bottom)))
    overlaps = [_overlap(row.place, tile.pose.place) for row in rows] if tile.pose.place else []
    return Features(tuple(rows), int(np.argmax(overlaps)) if any(overlaps) else None)


def _overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared and shared / (sum((right - left) * (bottom - top) for left, top, right, bottom in (a, b)) - shared)
