"""A screenshot shows a part exactly, but from anywhere: find each candidate's camera, and draw it from there.

The camera is fitted to the picture's convex outline. How far that reaches in each direction is a maximum over the
part's vertices, so hundreds of poses can be refined at once with no drawing.
"""

from functools import cache

import numpy as np

from sketchretrieval.describe.traits import KIND
from sketchretrieval.render import lines, preview
from sketchretrieval.render.model import Model
from sketchretrieval.render.views import OBLIQUE, SEE_THROUGH
from sketchretrieval.search import cues, exact
from sketchretrieval.search.align import align
from sketchretrieval.search.cues import Views
from sketchretrieval.search.index import Index
from sketchretrieval.search.readings import Readings
from sketchretrieval.search.shortlist import Shortlist, leaders
from sketchretrieval.sketch.frame import TURNS, tilt_matrix, turn_matrix
from sketchretrieval.sketch.sketch import Sketch

CANDIDATES = 160
_ROUNDS = (
    (0, 100, 10),
    (100, 400, 16),
    (400, 1200, 24),
)  # The first and last view to start from, and how many to draw.
_OF_ONE_SHAPE, _DRAWN_OF_ONE_SHAPE = 16, 3
_FOUND = 0.1  # A misfit so small that no further round is tried.
_STEPS = 8
_CORNERS = 150  # Directions in which a part's farthest vertex is kept.
_NEAREST = 0.45  # The part's radius over its distance from the eye; FreeCAD's "Fit all" gives 0.38.
_DAMPING = np.diag(np.array([1, 1, 1, 0.1, 0.1, 0.1, 1], np.float32)) * 0.02
_ANGLES = np.linspace(0, 2 * np.pi, 36, endpoint=False, dtype=np.float32)
_AROUND = np.array([np.cos(_ANGLES), np.sin(_ANGLES)]).T


def redrawn(
    index: Index, views: Views, readings: Readings, sketch: Sketch, known: np.ndarray, pinned: np.ndarray
) -> Shortlist:
    """Like `shortlist`, with the cues of views that are drawn anew from the picture's own viewpoint."""
    encoder = readings.codes @ views.codes.T
    looks = encoder + 0.3 * readings.maps @ views.maps.T - np.isin(views.traits[:, KIND], (SEE_THROUGH, OBLIQUE))
    starts, stored = leaders(looks, views.shapes, _OF_ONE_SHAPE), views.array(index, "cameras")
    owners, firsts = np.unique(views.shapes[starts[:, 0]], return_index=True)
    forced = firsts[np.isin(owners, pinned)]
    turns = np.array([tilt_matrix(-tilt) @ turn_matrix(row % TURNS).T for row, tilt in enumerate(readings.tilts)])
    level = int(np.flatnonzero(readings.tilts == 0)[0])
    corners = cache(lambda shape: _corners(preview.vertices(index.arrays_of(shape))))
    model = cache(lambda shape: preview.load(index.arrays_of(shape)))
    rounds = []
    for first, last, count in _ROUNDS:
        if not len(rows := np.union1d(np.arange(len(starts))[first:last], forced)):
            break
        view, reading = starts[rows].T
        shapes, cameras = views.shapes[view], stored[view]
        cameras[:, :2] = turns[reading] @ cameras[:, :2]
        cameras, nearness, error = _fitted(np.array([*map(corners, shapes.tolist())]), cameras, sketch)
        outline = exact.nearness(error, 0.002, 1.0)
        kept = leaders((outline + 6 * looks[reading, view])[None], shapes, _DRAWN_OF_ONE_SHAPE)[:count, 0]
        kept, forced = np.union1d(kept, np.searchsorted(rows, forced)), forced[:0]
        images = np.array(
            [lines.draw(in_perspective(model(int(shapes[i])), cameras[i], nearness[i]), cameras[i]) for i in kept]
        )
        misfits = exact.misfit(readings.images[[level // TURNS] * len(kept)], images)
        fits = align(readings.fields[[level] * len(kept)], cues.softened(images))
        rounds.append((view[kept], reading[kept], outline[kept], fits, misfits.T))
        if misfits.mean(axis=0).min() < _FOUND:
            break

    view, reading, outline, fits, misfits = map(np.concatenate, zip(*rounds, strict=True))
    shapes = views.shapes[view]
    found = {
        "constant": np.ones(len(view)),
        "encoder": encoder[reading, view],
        "outline fitted": outline,
        "handed": (reading % TURNS >= 4) & ~np.concatenate([index.array(shape, "symmetric") for shape in shapes]),
        **dict(zip(cues.ALIGNED, exact.nearness(1 - fits.T, 0.01, 1.0), strict=True)),
        **dict(zip(("sketch traced", "view traced"), exact.nearness(misfits.T, 0.02, 1.0), strict=True)),
    }
    known = np.broadcast_to(known, looks.shape)[reading, view]
    return Shortlist(shapes, views.rows[view], reading, views.codes[view], found, known)


def _corners(vertices: np.ndarray) -> np.ndarray:
    """(3, _CORNERS) vertices that span nearly all of the convex hull."""
    squared = (vertices / (np.ptp(vertices, axis=0) + 1e-3)).astype(np.float32)
    return vertices[(_directions() @ squared.T).argmax(axis=1)].T.astype(np.float32)


@cache
def _directions() -> np.ndarray:
    height, turn = np.linspace(-1, 1, _CORNERS), np.arange(_CORNERS) * np.pi * (3 - 5**0.5)
    return np.array(
        [np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height], np.float32
    ).T


def _fitted(corners: np.ndarray, cameras: np.ndarray, sketch: Sketch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By Gauss-Newton steps: the cameras, their nearness, and the error left, as a share of the picture's radius."""
    points = np.concatenate(sketch.strokes)
    wanted = (_AROUND @ (points - (points.min(axis=0) + points.max(axis=0)) / 2).T).max(axis=1)
    wanted = (wanted / wanted.mean()).astype(np.float32)
    nearness = np.full((len(cameras), 1), _NEAREST / 3, np.float32)
    for step in range(_STEPS + 1):
        left, _, right = np.linalg.svd(cameras)
        cameras = left @ right
        seen = cameras @ corners
        farthest = (_AROUND @ (seen[:, :2] / (1 + nearness[:, None] * seen[:, 2:]))).argmax(axis=2)
        touching = np.take_along_axis(seen, farthest[:, None], axis=2).swapaxes(1, 2)
        shrink = 1 / (1 + nearness * touching[..., 2])
        reach = (touching[..., :2] * _AROUND).sum(axis=2) * shrink
        scale = 1 / reach.mean(axis=1, keepdims=True)
        reach *= scale
        error = wanted - reach
        error -= error @ _AROUND @ _AROUND.T * (2 / len(_AROUND))  # What moving the picture would mend.
        if step == _STEPS:
            break
        pull = np.dstack([(scale * shrink)[..., None] * _AROUND, -nearness * shrink * reach])
        moves = np.broadcast_to(_AROUND, (*reach.shape, 2))
        slopes = np.dstack([np.cross(touching, pull), reach, moves, -shrink * reach * touching[..., 2]])
        across = slopes.swapaxes(1, 2)
        change = np.linalg.solve(across @ slopes + _DAMPING, across @ error[..., None])[..., 0]
        cameras = cameras + np.cross(change[:, :3, None], cameras, axis=1)
        nearness = (nearness + change[:, 6:]).clip(0, _NEAREST)
    return cameras, nearness[:, 0], np.sqrt(np.square(error).mean(axis=1))


def in_perspective(model: Model, camera: np.ndarray, nearness: float) -> Model:
    """The model so deformed that the camera, which is orthographic, sees it as an eye 1 / `nearness` away would."""
    seen = model.vertices @ camera.T
    return model._replace(vertices=((seen / (1 + nearness * seen[:, 2:])) @ camera).astype(np.float32))
