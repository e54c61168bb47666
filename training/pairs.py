"""Training pairs: a view as the index would hold it, and the lines of a slightly different shape from nearby."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh

from sketchretrieval.parts import Mesh
from sketchretrieval.render import lines, views
from sketchretrieval.render.model import Model, prepare, smooth, thin
from sketchretrieval.render.raster import EMPTY, place, rasterise
from sketchretrieval.sketch.frame import SIZE, pack
from training import freeform, machined, pen
from training.dice import Dice
from training.hand import Manner

VIEWS_OF_A_SHAPE = 8
_REAL, _MACHINED = 0.16, 0.44  # Shares of the shapes; the rest are free-form.


def shard(seed: int, shapes: int, meshes: Path) -> dict[str, np.ndarray]:
    """Arrays with a row for each pair. The sketches' `points` lie end to end and stop before `ends`."""
    rng, files = np.random.default_rng(seed), sorted(meshes.glob("*.ply"))
    rows = [row for _ in range(shapes) for row in _pairs(rng, files)]
    images, strokes, shape, manner = zip(*rows, strict=True)
    return {
        "views": pack(np.array(images)),
        "points": np.concatenate(strokes),
        "ends": np.cumsum([len(points) for points in strokes]),
        "shape": np.array(shape),
        "manner": np.array(manner),
    }


def _pairs(rng: np.random.Generator, files: list[Path]) -> Iterator[tuple[np.ndarray, np.ndarray, int, Manner]]:
    source, shape = rng.random(), int(rng.integers(1 << 20, 1 << 60))
    free = source > _REAL + _MACHINED
    if source < _REAL:
        shape %= len(files)
        loaded = trimesh.load_mesh(files[shape], process=False)
        true = _stretched(rng, thin(prepare(Mesh(loaded.vertices, loaded.faces)), 6000), 0.25, 0)
        recalled = true
    else:
        slip = rng.uniform(0.1, 0.38) if free else rng.uniform(0.02, 0.17)
        made = [_generate(dice, free) for dice in (Dice(shape), Dice(shape, slip))]
        if min(len(mesh.faces) for mesh in made) < 4:
            return
        true, recalled = (_model(mesh) for mesh in made)
    joints = free and rng.random() < 0.5
    for _ in range(VIEWS_OF_A_SHAPE):
        kind, camera, nearby = _cameras(rng, true, free)
        seen = _lines(true, camera, kind == views.SEE_THROUGH)
        hidden = kind == views.SEE_THROUGH or (kind == views.STRAIGHT and not free and rng.random() < 0.08)
        perspective = rng.uniform(0.05, 0.3) if kind >= views.RAISED and rng.random() < 0.25 else 0.0
        blur = rng.uniform(1.2, 3.5) if rng.random() < (0.25 if free else 0.06) else 0.0
        kinds = _lines(_stretched(rng, recalled, 0.09, rng.uniform(-0.05, 0.3)), nearby, hidden, perspective, blur)
        by_faces = rng.random() < (0.35 if free or kind == views.STRAIGHT else 0.8)
        drawn = pen.face_by_face(kinds, rng) if by_faces else pen.outline_first(kinds)
        if joints:
            seen[seen == lines.SHARP] = 0
        if len(drawn) > 60 and np.ptp(drawn[:, :2], axis=0).min() > 3:
            yield seen > 0, drawn, shape, Manner(free, kind <= views.SEE_THROUGH, by_faces)


def _generate(dice: Dice, free: bool) -> Mesh:
    return dice.pick(freeform.MAKERS)(dice) if free else freeform.from_solid(dice.pick(machined.MAKERS)(dice))


def _model(mesh: Mesh) -> Model:
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    return smooth((mesh.vertices - (low + high) / 2) * 2 / np.linalg.norm(high - low), mesh.faces, np.eye(3, 4))


def _stretched(rng: np.random.Generator, model: Model, spread: float, fatten: float) -> Model:
    """Other proportions. Axes of one length stay alike, so what is round stays round."""
    sides = np.ptp(model.vertices, axis=0) + 1e-3
    twin = (np.abs(sides[:, None] / sides - 1) < 0.02).argmax(axis=1)
    factors = np.exp(rng.normal(0, spread, 3))[twin] * (sides.max() / sides) ** fatten
    return model._replace(vertices=model.vertices * (factors / factors.max()).astype(np.float32))


def _cameras(rng: np.random.Generator, model: Model, free: bool) -> tuple[int, np.ndarray, np.ndarray]:
    """A kind of view, an indexed camera of that kind, and one that a person might take for it."""
    kind = int(rng.choice(5, p=(0.55, 0, 0.14, 0.27, 0.04) if free else (0.3, 0.06, 0.09, 0.37, 0.18)))
    sides = np.ptp(model.vertices, axis=0) + 1e-3
    if kind in (views.RAISED, views.CORNER):
        axis = 2 if free or rng.random() < 0.3 else int(rng.integers(3))
        azimuth = 90 * int(rng.integers(4)) + (int(rng.choice([32, 58])) if kind == views.CORNER else 0)
        sign, swing = int(rng.choice([1, -1], p=(0.85, 0.15))), rng.normal(0, 9 if free or kind == views.CORNER else 4)
        nearby = views.orbit(axis, azimuth + swing, sign * rng.uniform(8 if free else 14, 42))
        return kind, views.orbit(axis, azimuth, sign * 28), nearby
    fronts = views.CAMERAS[views.KINDS == views.STRAIGHT]
    # People draw the broad side, and the side of a figure rather than its top.
    liking = (np.abs(fronts[:, 2]) @ (1 / sides)) ** 0.7 * (1 + 2 * free * np.abs(fronts[:, 2, 1]))
    front = rng.choice(fronts, p=liking / liking.sum())
    if kind == views.OBLIQUE:
        recede = rng.choice([1, -1], 2) * (0.45, 0.4)
        return (
            kind,
            views.oblique(front, *recede),
            views.oblique(front, *recede * rng.uniform(0.5, 1.3) * rng.uniform(0.7, 1.3, 2)),
        )
    wander = rng.normal(0, 0.16, 3) * (free and rng.random() < 0.5)
    return kind, front, views.camera(wander - front[2], -front[1])


def _lines(model: Model, camera: np.ndarray, hidden: bool, perspective: float = 0.0, blur: float = 0.0) -> np.ndarray:
    points = camera.astype(np.float32) @ model.vertices.T
    points[:2] /= 1 + np.float32(perspective) * points[2]
    raster = rasterise(model, place(points, SIZE), camera[2], SIZE)
    kinds = lines.classify(raster)
    if blur:
        kinds = pen.simplified(kinds, raster.face != EMPTY, blur)
    if hidden:
        kinds[lines.hidden(model, camera) & (kinds == 0)] = pen.HIDDEN
    return kinds
