"""A drawing to scale, or of several views: one part must have its size, and explain each view from its own side."""

import numpy as np

from sketchretrieval.describe.traits import COPIES, KIND
from sketchretrieval.render.views import SEE_THROUGH
from sketchretrieval.search import cues, exact, weights
from sketchretrieval.search.cues import Views
from sketchretrieval.search.index import Index
from sketchretrieval.search.readings import Drawing
from sketchretrieval.search.shortlist import Shortlist, by_shape, compared, leaders, nearest
from sketchretrieval.sketch.frame import TURNS

_SLACK = 0.06  # Of a side, for a part to be worth a look for its size alone.
_SIZED, _BY_ANOTHER_VIEW = 24, 16  # Further candidates.
_EXPLAINERS = 16  # Shapes that are asked to explain the other views.
_SLIVER = 0.03  # A view this thin shows a thickness and no shape.
_FITTING = {name: values for name, values in weights.DEFAULT.items() if name not in cues.HABITUAL}


def candidates(index: Index, drawing: Drawing, among: np.ndarray | None) -> list[np.ndarray]:
    """Shapes that the main figure's looks alone could leave out: those of its size, and those like its other views."""
    found = [nearest(index, view, _BY_ANOTHER_VIEW, among).shape for view in drawing.others]
    if drawing.unit:
        drawn = np.unique(drawing.unit * drawing.readings.sides[::TURNS], axis=0)
        fits = [[(abs(index.sizes - side) <= _SLACK * side).any(axis=1) for side in sides] for sides in drawn]
        sized = index.shapes[np.all(fits, axis=1).any(axis=0)]
        found.append(
            nearest(index, drawing.readings, _SIZED, sized if among is None else np.intersect1d(sized, among)).shape
        )
    return found


def sized(index: Index, views: Views, drawing: Drawing) -> np.ndarray:
    """Logits, broadcastable to (readings, views), for the drawing's real size and for the depth that it shows."""
    logits = np.zeros(1, np.float32)
    if not drawing.unit and not drawing.depth:
        return logits
    drawn, seen = drawing.readings.sides[:, None].astype(np.float32), views.array(index, "sides")
    length = seen[:, :2].max(axis=1)
    if drawing.unit:
        logits = exact.same_size(drawn * drawing.unit, seen[:, :2], length, exact.RULED)
    if drawing.depth:
        depth = drawing.depth / drawn.max(axis=2, keepdims=True) * length[:, None]
        fits = exact.same_size(depth, seen[:, 2:], length, exact.RULED if drawing.unit else exact.BY_EYE)
        logits = logits + fits * drawing.readings.trimmed[:, None] * (views.traits[:, KIND] <= SEE_THROUGH)
    return logits


def explained(index: Index, poses: Shortlist, logits: np.ndarray, drawing: Drawing) -> np.ndarray:
    """What each pose of the main figure gains, for how well its part explains the other views."""
    gains, main = np.zeros(len(logits)), np.flatnonzero(drawing.readings.trimmed[poses.readings])
    others = [view for view in drawing.others if view.sides[0].min() > _SLIVER * view.sides[0].max()]
    if not others or not len(main):
        return gains
    best, totals = by_shape(poses.shapes[main], logits[main])
    anchors = main[best[np.sort(np.argsort(-totals)[:_EXPLAINERS])]]
    views = Views.of(index, poses.shapes[anchors])
    anchor = np.searchsorted(views.shapes, views.shapes)
    owner = np.searchsorted(poses.shapes[anchors], views.shapes)
    anchor += poses.rows[anchors][owner]

    ahead, sides = views.array(index, "cameras")[:, 2], views.array(index, "sides")[:, :2]
    straight = views.traits[:, KIND] <= SEE_THROUGH
    both = straight & straight[anchor]
    # A view that looks the same from more than two sides is stored once, and stands for the others too.
    along = (abs((ahead * ahead[anchor]).sum(axis=1)) > 0.9) & (views.traits[:, COPIES] < np.log(2.5))
    scale = sides[anchor].max(axis=1) / drawing.readings.sides[poses.readings[anchors]].max(axis=1)[owner]
    found = np.zeros(len(anchors))
    for view in others:
        drawn = view.sides[:, None] * scale[:, None]
        known = np.where(both & along, -30, both * exact.same_size(drawn, sides, sides.max(axis=1), exact.BY_EYE))
        quick = cues.quick(views, view)
        likely = weights.weigh({name: quick[name] for name in ("encoder", "orientation")}, weights.QUICK) + known
        tried = compared(index, views, view, quick, known, leaders(likely, views.shapes, 1))
        _, totals = by_shape(tried.shapes, weights.weigh(tried.cues, _FITTING) + tried.known)
        # A view that the part does not explain may be a section or a note, so it counts for nothing and not against.
        found += np.logaddexp(0, totals - weights.EVEN)
    gains[main] = found @ (poses.shapes[anchors, None] == poses.shapes[main])
    return gains
