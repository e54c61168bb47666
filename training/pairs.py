"""Training pairs: a view as the index would hold it, and the lines of a slightly different shape from nearby."""

from pathlib import Path
from typing import NamedTuple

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


class Subject(NamedTuple):
    name: int
    true: Model
    recalled: Model  # As the one who draws it remembers it.
    free: bool
    seamless: bool  # Its views show no joints between its lumps.


class Pair(NamedTuple):
    view: np.ndarray
    camera: np.ndarray
    drawn: np.ndarray  # Rows from `pen`.
    name: int
    manner: Manner


def shard(seed: int, shapes: int, meshes: Path) -> dict[str, np.ndarray]:
    """Arrays with a row for each pair. The sketches' `points` lie end to end and stop before `ends`."""
    rng, files = np.random.default_rng(seed), sorted(meshes.glob("*.ply"))
    subjects = filter(None, (subject(rng, files) for _ in range(shapes)))
    rows = [pair(rng, one, kind_of_view(rng, one)) for one in subjects for _ in range(VIEWS_OF_A_SHAPE)]
    images, _, strokes, shape, manner = zip(*filter(None, rows), strict=True)
    return {
        "views": pack(np.array(images)),
        "points": np.concatenate(strokes),
        "ends": np.cumsum([len(points) for points in strokes]),
        "shape": np.array(shape),
        "manner": np.array(manner),
    }


def subject(rng: np.random.Generator, files: list[Path], real: float = _REAL) -> Subject | None:
    """A random shape; `real` is the chance that it comes from one of the mesh files. None if nothing came of it."""
    source, name = rng.random(), int(rng.integers(1 << 20, 1 << 60))
    free = source > _REAL + _MACHINED
    if source < real:
        loaded = trimesh.load_mesh(files[name % len(files)], process=False)
        true = _stretched(rng, thin(prepare(Mesh(loaded.vertices, loaded.faces)), 6000), 0.25, 0)
        return Subject(name % len(files), true, true, free, False)
    slip = rng.uniform(0.1, 0.38) if free else rng.uniform(0.02, 0.17)
    made = [_generate(dice, free) for dice in (Dice(name), Dice(name, slip))]
    if min(len(mesh.faces) for mesh in made) < 4:
        return None
    return Subject(name, _model(made[0]), _model(made[1]), free, free and rng.random() < 0.5)


def kind_of_view(rng: np.random.Generator, shape: Subject) -> int:
    return int(rng.choice(5, p=(0.55, 0, 0.14, 0.27, 0.04) if shape.free else (0.3, 0.06, 0.09, 0.37, 0.18)))


def pair(rng: np.random.Generator, shape: Subject, kind: int, careful: bool = False) -> Pair | None:
    """From a random viewpoint of that kind; `careful` keeps the proportions. None if there is too little to draw."""
    free = shape.free
    camera, nearby = _cameras(rng, shape.true, free, kind)
    seen = _lines(shape.true, camera, kind == views.SEE_THROUGH)
    hidden = kind == views.SEE_THROUGH or (kind == views.STRAIGHT and not free and rng.random() < 0.08)
    perspective = rng.uniform(0.05, 0.3) if kind >= views.RAISED and rng.random() < 0.25 else 0.0
    blur = rng.uniform(1.2, 3.5) if rng.random() < (0.25 if free else 0.06) else 0.0
    recalled = shape.true if careful else _stretched(rng, shape.recalled, 0.09, rng.uniform(-0.05, 0.3))
    kinds = _lines(recalled, nearby, hidden, perspective, blur)
    by_faces = rng.random() < (0.35 if free or kind == views.STRAIGHT else 0.8)
    drawn = pen.face_by_face(kinds, rng) if by_faces else pen.outline_first(kinds)
    if shape.seamless:
        seen[seen == lines.SHARP] = 0
    if len(drawn) <= 60 or np.ptp(drawn[:, :2], axis=0).min() <= 3:
        return None
    return Pair(seen > 0, camera, drawn, shape.name, Manner(free, kind <= views.SEE_THROUGH, by_faces))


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


def _cameras(rng: np.random.Generator, model: Model, free: bool, kind: int) -> tuple[np.ndarray, np.ndarray]:
    """An indexed camera of that kind, and one that a person might take for it."""
    sides = np.ptp(model.vertices, axis=0) + 1e-3
    if kind in (views.RAISED, views.CORNER):
        axis = 2 if free or rng.random() < 0.3 else int(rng.integers(3))
        azimuth = 90 * int(rng.integers(4)) + (int(rng.choice([32, 58])) if kind == views.CORNER else 0)
        sign, swing = int(rng.choice([1, -1], p=(0.85, 0.15))), rng.normal(0, 9 if free or kind == views.CORNER else 4)
        nearby = views.orbit(axis, azimuth + swing, sign * rng.uniform(8 if free else 14, 42))
        return views.orbit(axis, azimuth, sign * 28), nearby
    fronts = views.CAMERAS[views.KINDS == views.STRAIGHT]
    # People draw the broad side, and the side of a figure rather than its top.
    liking = (np.abs(fronts[:, 2]) @ (1 / sides)) ** 0.7 * (1 + 2 * free * np.abs(fronts[:, 2, 1]))
    front = rng.choice(fronts, p=liking / liking.sum())
    if kind == views.OBLIQUE:
        recede = rng.choice([1, -1], 2) * (0.45, 0.4)
        return (
            views.oblique(front, *recede),
            views.oblique(front, *recede * rng.uniform(0.5, 1.3) * rng.uniform(0.7, 1.3, 2)),
        )
    wander = rng.normal(0, 0.16, 3) * (free and rng.random() < 0.5)
    return front, views.camera(wander - front[2], -front[1])


def _lines(model: Model, camera: np.ndarray, hidden: bool, perspective: float = 0.0, blur: float = 0.0) -> np.ndarray:
    points = camera.astype(np.float32) @ model.vertices.T
    points[:2] /= 1 + np.float32(perspective) * points[2]
    raster = rasterise(model, place(points, SIZE), camera, SIZE)
    kinds = lines.classify(raster)
    if blur:
        kinds = pen.simplified(kinds, raster.face != EMPTY, blur)
    if hidden:
        kinds[lines.hidden(model, camera) & (kinds == 0)] = pen.HIDDEN
    return kinds
