"""Simulated searches: two libraries of new shapes, and sketches of them by the simulated hand."""

import json
from pathlib import Path

import numpy as np
import trimesh

from sketchretrieval import Library, Sketch
from sketchretrieval.evaluate import queries
from sketchretrieval.evaluate.queries import Labelled
from sketchretrieval.sketch.frame import TURNS, tilt_matrix, turn_matrix
from training import hand, pairs

SETS = ("machined", "free")
SHAPES = 1200
_SKETCHES_OF_A_SHAPE = 3
_REAL = 0.36
_CAREFUL = 0.6  # Of the sketches of machined shapes: those drawn with the part in sight.
_LOOKS = 3  # Viewpoints tried for a sketch: people turn a part until it shows the most.
_TURNED, _TILTED, _LABELLED = 0.25, 0.1, 0.04  # Shares of the sketches.


def load(work: Path, meshes: Path, strokes: Path) -> dict[str, Labelled]:
    """Each of SETS, indexed. They are made in `work` once."""
    if not all((work / f"{name}.ndjson").exists() for name in SETS):
        _write(work, sorted(meshes.glob("*.ply")), hand.wobbles(strokes))
    sets = {}
    for name in SETS:
        library = Library(work / name, work / "home")
        library.update()
        sets[name] = Labelled(library, queries.read(work / f"{name}.ndjson", library.parts))
    return sets


def _write(work: Path, files: list[Path], bank: np.ndarray) -> None:
    lines: dict[str, list[str]] = {name: [] for name in SETS}
    for number in range(SHAPES):
        rng = np.random.default_rng([number, 1])  # No shard of the encoder's has such a seed.
        if shape := pairs.subject(rng, files, _REAL):
            path = work / SETS[shape.free] / f"{number}.stl"
            path.parent.mkdir(parents=True, exist_ok=True)
            trimesh.Trimesh(shape.true.vertices, shape.true.faces, process=False).export(path)
            sketches = filter(None, (_sketch(rng, shape, bank) for _ in range(_SKETCHES_OF_A_SHAPE)))
            lines[SETS[shape.free]] += [json.dumps({"file": path.name, "drawing": one.to_json()}) for one in sketches]
    for name in SETS:
        (work / f"{name}.ndjson").write_text("\n".join(lines[name]), encoding="utf-8")


def _sketch(rng: np.random.Generator, shape: pairs.Subject, bank: np.ndarray) -> Sketch | None:
    kind, careful = pairs.kind_of_view(rng, shape), not shape.free and rng.random() < _CAREFUL
    tried = [pair for _ in range(_LOOKS) if (pair := pairs.pair(rng, shape, kind, careful))]
    if not tried:
        return None
    best = max(tried, key=lambda pair: _shown(shape, pair))
    turn = turn_matrix(int(rng.integers(TURNS)) if rng.random() < _TURNED else 0)
    tilt = tilt_matrix(rng.normal(0, 0.35) if rng.random() < _TILTED else 0.0)
    drawn = hand.strokes(best.drawn, best.manner, bank, int(rng.integers(1 << 31)), careful)
    if rng.random() < _LABELLED:
        drawn += _word(rng, np.concatenate(drawn))
    return Sketch(100 * stroke @ (tilt @ turn).T for stroke in drawn)


def _shown(shape: pairs.Subject, pair: pairs.Pair) -> float:
    """How much a view shows: the length of its lines and its breadth, both at the shape's own scale."""
    sides = np.ptp(shape.true.vertices @ pair.camera[:2].T, axis=0)
    return np.count_nonzero(pair.view) * sides.max() * sides.prod() ** 0.5


def _word(rng: np.random.Generator, points: np.ndarray) -> list[np.ndarray]:
    """Scribbled letters under a drawing."""
    size = np.ptp(points, axis=0).max() * rng.uniform(0.06, 0.14)
    corner = np.array([rng.uniform(points[:, 0].min(), points[:, 0].mean()), points[:, 1].max() + size])
    return [corner + size * (rng.random((5, 2)) + np.array([1.2 * letter, 0])) for letter in range(rng.integers(2, 7))]
