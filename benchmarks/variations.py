"""Harder queries made from labelled ones, and detail queries cut from parts."""

import numpy as np

from sketchretrieval import Sketch
from sketchretrieval.render import lines, views
from sketchretrieval.render.model import Model
from sketchretrieval.sketch.frame import tilt_matrix
from sketchretrieval.sketch.trace import trace
from training.stranger import distorted

_CUT_FROM = 320  # Pixels.


def tilted(sketch: Sketch, degrees: float) -> Sketch:
    return Sketch(stroke @ tilt_matrix(np.radians(degrees)).T for stroke in sketch.strokes)


def detail(model: Model, rng: np.random.Generator) -> Sketch | None:
    """A square of a quarter to a half of a straight-on view, turned and distorted. None if the part has no feature.

    The square is placed at random on the view's lines, and must hold ink of 2.5 times its side, a fifth of it
    neither level nor upright or else 4 times its side: a bare edge or corner is in every part.
    """
    images = [lines.draw(model, camera, _CUT_FROM) for camera in views.CAMERAS[views.KINDS == views.STRAIGHT]]
    for _ in range(30):
        image, side = images[rng.integers(len(images))], int(_CUT_FROM * rng.uniform(0.25, 0.5))
        if not image.any():
            continue
        top, left = np.maximum(rng.choice(np.argwhere(image)) - rng.integers(side // 4, 3 * side // 4, 2), 0)
        strokes = [stroke for stroke in trace(image[top : top + side, left : left + side]) if len(stroke) > 3]
        steps = np.abs(np.concatenate([np.zeros((0, 2)), *(np.diff(stroke, axis=0) for stroke in strokes)]))
        ink = np.linalg.norm(steps, axis=1)
        slanted = ink[steps.min(axis=1) > 0.25 * steps.max(axis=1)].sum()
        if ink.sum() > side * (2.5 if slanted > 0.2 * ink.sum() else 4):
            return distorted(tilted(Sketch(strokes), 90 * int(rng.integers(4))), rng)
    return None
