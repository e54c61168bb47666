"""Simulated searches: three libraries of new shapes, and drawings of them by two simulated hands and as screenshots."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh

from sketchretrieval import Library, Sketch
from sketchretrieval.evaluate import queries
from sketchretrieval.evaluate.queries import Labelled
from sketchretrieval.render.model import prepare
from sketchretrieval.sketch.frame import TURNS, tilt_matrix, turn_matrix
from training import freeform, hand, machined, pairs, profiles, stranger
from training.dice import Dice

SETS = ("machined", "free", "drilled")
KNOWN, STRANGER, SCREENSHOT = "known hand", "second hand", "screenshot"  # The queries' groups.
SHAPES, _BLANKS, _DRILLINGS = 720, 10, 8
_REAL = 0.36
_CAREFUL = 0.6  # Of the sketches of machined shapes: those drawn with the part in sight.
_LOOKS = 3  # Viewpoints tried for a sketch: people turn a part until it shows the most.
_TURNED, _TILTED, _LABELLED = 0.25, 0.1, 0.04  # Shares of the sketches.
_HALF_DRAWN = 2  # One sketch of a part in so many is also asked when half of its ink is down.
_PICTURED = 0.4  # Of the machined shapes.


def load(work: Path, meshes: Path, strokes: Path) -> dict[str, Labelled]:
    """Each of SETS, indexed. They are made in `work` once."""
    if not all((work / f"{name}.ndjson").exists() for name in SETS):
        _write(work, sorted(meshes.glob("*.ply")), hand.wobbles(strokes))
    sets = {}
    for name in SETS:
        library = Library(work / name, work / "home")
        library.update()
        asked = queries.read(work / f"{name}.ndjson", library.parts)
        for query in asked:
            query.sketch.shaded = query.group == SCREENSHOT
        halves = [query for query in asked if not query.sketch.shaded and name != "free"][::_HALF_DRAWN]
        sets[name] = Labelled(library, asked + [one._replace(sketch=stranger.first_half(one.sketch)) for one in halves])
    return sets


def _write(work: Path, files: list[Path], bank: np.ndarray) -> None:
    lines: dict[str, list[str]] = {name: [] for name in SETS}
    for number, (name, shape, rng) in enumerate(_shapes(files)):
        path = work / name / f"{number}.stl"
        path.parent.mkdir(parents=True, exist_ok=True)
        trimesh.Trimesh(shape.true.vertices, shape.true.faces, process=False).export(path)
        drawn = [(drawer, _sketch(rng, shape, bank, drawer)) for drawer in (KNOWN, KNOWN, STRANGER)]
        if name == "machined" and rng.random() < _PICTURED:
            drawn.append((SCREENSHOT, stranger.screenshot(shape.true, rng)))
        lines[name] += [
            json.dumps({"file": path.name, "drawer": drawer, "drawing": [s.T.round(1).tolist() for s in one.strokes]})
            for drawer, one in drawn
            if one
        ]
    for name in SETS:
        (work / f"{name}.ndjson").write_text("\n".join(lines[name]), encoding="utf-8")


def _shapes(files: list[Path]) -> Iterator[tuple[str, pairs.Subject, np.random.Generator]]:
    """No shard of the encoder's has such seeds. The drilled plates come in families that differ only in their holes."""
    for number in range(SHAPES):
        if shape := pairs.subject(rng := np.random.default_rng([number, 1]), files, _REAL):
            yield SETS[shape.free], shape, rng
    for blank in range(_BLANKS):
        dice = Dice(blank)
        height, thickness = dice.size(0.5, 1), dice.size(0.03, 0.15)
        outline = profiles.outline(dice, height)
        for _ in range(_DRILLINGS):
            plate = machined.slab(outline - profiles.holes(dice, 1, height), 0, thickness)
            model = prepare(freeform.from_solid(plate))
            yield (
                "drilled",
                pairs.Subject(blank, model, model, False, False),
                np.random.default_rng(dice.whole(0, 1 << 30)),
            )


def _sketch(rng: np.random.Generator, shape: pairs.Subject, bank: np.ndarray, drawer: str) -> Sketch | None:
    kind, careful = pairs.kind_of_view(rng, shape), not shape.free and rng.random() < _CAREFUL
    tried = [pair for _ in range(_LOOKS) if (pair := pairs.pair(rng, shape, kind, careful))]
    if not tried:
        return None
    best = max(tried, key=lambda pair: _shown(shape, pair))
    turn = turn_matrix(int(rng.integers(TURNS)) if rng.random() < _TURNED else 0)
    tilt = tilt_matrix(rng.normal(0, 0.35) if rng.random() < _TILTED else 0.0)
    if drawer == STRANGER:
        drawn = stranger.strokes(best.drawn, rng)
    else:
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
