"""Drawings of kinds that the encoder was never trained on: by a second hand, and traced from a screenshot."""

import numpy as np
from scipy.spatial.transform import Rotation

from sketchretrieval import Sketch
from sketchretrieval.render import lines
from sketchretrieval.render.model import Model
from sketchretrieval.search.viewpoint import in_perspective
from sketchretrieval.sketch.frame import tilt_matrix
from sketchretrieval.sketch.trace import trace
from training.pen import START


def strokes(rows: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The rows from `pen` as someone draws them who joins a few points of each line, and leaves out the short lines."""
    found = np.split(rows[:, :2].astype(float), np.flatnonzero(rows[:, 2] >= START)[1:])
    shortest, pace, error = rng.uniform(6, 30), rng.uniform(4, 12), rng.uniform(0.3, 1.2)
    longest = max(found, key=len)
    drawn = []
    for line in found:
        if line is longest or len(line) > shortest or (len(line) > 7 and np.abs(line[0] - line[-1]).max() < 3):
            points = line[np.linspace(0, len(line) - 1, max(8, int(len(line) / pace))).astype(int)]
            drawn.append(points + rng.normal(0, error * min(1, len(line) / 60), points.shape))
    return list(distorted(Sketch(drawn), rng).strokes)


def distorted(sketch: Sketch, rng: np.random.Generator) -> Sketch:
    """Stretched up to 15%, tilted up to 6 degrees, bent by waves of 2% of its size, each stroke 1% out of place."""
    size = np.ptp(np.concatenate(sketch.strokes), axis=0).max()
    matrix = tilt_matrix(np.radians(rng.uniform(-6, 6))) * (rng.uniform(0.85, 1.15), 1) / size
    waves, phases = rng.normal(0, 4, (2, 2)), rng.uniform(0, 2 * np.pi, 2)
    moved = [stroke @ matrix.T + rng.normal(0, 0.01, 2) for stroke in sketch.strokes]
    return Sketch(stroke + 0.02 * np.sin(stroke @ waves + phases) for stroke in moved)


def first_half(sketch: Sketch) -> Sketch:
    """The strokes up to the point where half of the ink is down."""
    runs = [np.linalg.norm(np.diff(stroke, axis=0, prepend=stroke[:1]), axis=1).cumsum() for stroke in sketch.strokes]
    left, strokes = sum(run[-1] for run in runs) / 2, []
    for stroke, run in zip(sketch.strokes, runs, strict=True):
        if left <= 0:
            break
        strokes.append(stroke[: np.searchsorted(run, left) + 1])
        left -= run[-1]
    return Sketch(strokes)


def screenshot(model: Model, rng: np.random.Generator) -> Sketch:
    """From anywhere, half the time in perspective. Some inner edges are lost, as in a picture of little contrast."""
    camera = Rotation.from_quat(rng.normal(size=4)).as_matrix()
    model, size = in_perspective(model, camera, rng.uniform(0.1, 0.4) * rng.integers(2)), int(rng.integers(160, 280))
    covered = lines.silhouette(model, camera, size)
    rim = covered & ~np.all([np.roll(covered, way, axis) for way in (1, -1) for axis in (0, 1)], axis=0)
    lost = 0.6 * rng.random() ** 2
    inner = [line for line in trace(lines.draw(model, camera, size) & ~rim) if rng.random() > lost]
    return Sketch([*trace(rim), *inner], shaded=True)
