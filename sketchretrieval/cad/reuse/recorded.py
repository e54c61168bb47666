"""Reusing an operation of a part's history, with its sketch, constraints and patterns (Liu et al. 2013, Fig. 13)."""

from collections.abc import Callable
from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

import numpy as np
from FreeCAD import Placement, Rotation, Vector

from sketchretrieval.cad.aliases import Document, DocumentObject, Shape
from sketchretrieval.cad.insert import history
from sketchretrieval.cad.pieces import matrix_of
from sketchretrieval.cad.reuse import replay
from sketchretrieval.cad.reuse.operations import KINDS, operations
from sketchretrieval.cad.reuse.seat import Lines, Seat, moved
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part


class _Source(NamedTuple):
    features: list[DocumentObject]
    patterns: list[replay.Steps]
    left_out: replay.Steps
    footing: Placement  # The frame that is to meet the face.


class Recorded:
    """An operation, by its name in the part's file."""

    def __init__(self, part: Part, name: str) -> None:
        found = next((operation for operation in operations(part) if operation.name == name), None)
        if found is None:
            raise InputError(f"“{part.label}” has no sketch-based {', '.join(KINDS.values())} named {name}")
        self.part, self.operation, self.label = part, found, found.label

    def lines(self, seat: Seat) -> Lines:
        """Its sketches and their repeats, in the coordinates of the seat's Body."""
        seat.require_flat()
        return moved(self._lines, matrix_of(seat.frame))

    def build(self, seat: Seat, notify: Callable[[str], None]) -> DocumentObject:
        seat.require_flat()
        with history.original(self.part) as top:
            source = self._source(top.Document)
            new = replay.replay(source.features, source.patterns, seat, seat.frame * source.footing.inverse())[0]
            if labels := ", ".join(f"“{step.Label}”" for step in source.left_out):
                notify(f"Left out, because the repeats would not lie on the face: {labels}.")
        return new

    @cached_property
    def _lines(self) -> Lines:
        with history.original(self.part) as top:
            features, patterns, _, footing = self._source(top.Document)
            return _spread(features, patterns, footing)

    def _source(self, document: Document) -> _Source:
        obj = document.getObject(self.operation.name)
        features = [document.getObject(name) for name in self.operation.originals] or [obj]
        patterns = [obj.Transformations] if self.operation.originals else replay.patterns_of(obj)
        footing = _footing(features[0])
        left_out = [step for steps in patterns for step in steps if not _stays_level(step, footing)]
        kept = [level for steps in patterns if (level := [step for step in steps if step not in left_out])]
        footing.Base = _middle(features[0], kept, footing)
        return _Source(features, kept, left_out, footing)


def _footing(feature: DocumentObject) -> Placement:
    """The frame, in the source, that is to meet the face: Z leads out of the material and the origin is at its level.

    What is added stands wholly on the face, and what is removed lies wholly under it.
    """
    sketch, adds = feature.Profile[0], replay.adds(feature)
    if KINDS[feature.TypeId] not in ("revolution", "groove"):
        return sketch.Placement * Placement(Vector(), Rotation(Vector(1, 0, 0), 180 * feature.Reversed))
    seat = Placement(feature.Base, Rotation(Vector(0, 0, 1), feature.Axis))
    x, y, z = np.concatenate(_lines(sketch.Shape, seat)).T
    radii, lower = np.hypot(x, y), z < (z.min() + z.max()) / 2
    if (radii[lower].max() >= radii[~lower].max()) != adds:  # The wider end goes to the face.
        seat, z = seat * Placement(Vector(), Rotation(Vector(1, 0, 0), 180)), -z
    return seat * Placement(Vector(0, 0, z.min() if adds else z.max()), Rotation())


def _stays_level(step: DocumentObject, seat: Placement) -> bool:
    """Whether a pattern turns about the face's normal, or shifts or mirrors along the face."""
    up = seat.Rotation.multVec(Vector(0, 0, 1))
    wanted = 1 if step.TypeId == "PartDesign::PolarPattern" else 0
    guides = replay.guides(step).values()
    return bool(guides) and all(abs(abs(line.direction * up) - wanted) < 1e-6 for line in guides)


def _middle(feature: DocumentObject, patterns: list[replay.Steps], seat: Placement) -> Vector:
    """The point at the seat's level that lies on the axis of a circle of repeats, or else in the middle of them all."""
    if KINDS[feature.TypeId] in ("revolution", "groove") and not patterns:
        return seat.Base
    if patterns and (axis := replay.guides(patterns[-1][-1]).get("Axis")):
        x, y, _ = seat.inverse().multVec(axis.point)
    else:
        points = np.concatenate(_spread([feature], patterns, seat))
        x, y, _ = (points.min(axis=0) + points.max(axis=0)) / 2
    return seat.multVec(Vector(x, y, 0))


def _spread(features: list[DocumentObject], patterns: list[replay.Steps], seat: Placement) -> Lines:
    """The sketches of some features and all their repeats, in the seat's frame."""
    lines = [line for feature in features for line in _lines(feature.Profile[0].Shape, Placement())]
    moves = [np.eye(4)]
    for steps in patterns:
        ways = [_moves(step, prop, line) for step in steps[::-1] for prop, line in replay.guides(step).items()]
        moves += [reduce(np.matmul, chain) for chain in product(*ways)][1:]
    return [line for move in moves for line in moved(lines, matrix_of(seat.inverse()) @ move)]


def _moves(step: DocumentObject, prop: str, line: replay.Line) -> list[np.ndarray]:
    """The transforms that a pattern makes along one of its guides, the identity first."""
    if prop == "MirrorPlane":
        frame = matrix_of(Placement(line.point, Rotation(Vector(0, 0, 1), line.direction)))
        return [np.eye(4), frame @ np.diag([1, 1, -1, 1]) @ np.linalg.inv(frame)]
    suffix = "2" * prop.endswith("2")
    count, way = getattr(step, f"Occurrences{suffix}"), line.direction * (-1) ** getattr(step, f"Reversed{suffix}")
    if prop == "Axis":
        angles = np.linspace(0, step.Angle.Value, count, endpoint=step.Angle.Value < 360)
        return [matrix_of(Placement(Vector(), Rotation(way, angle), line.point)) for angle in angles.tolist()]
    shifts = np.linspace(0, getattr(step, f"Length{suffix}").Value, count)
    return [matrix_of(Placement(way * shift, Rotation())) for shift in shifts.tolist()]


def _lines(outline: Shape, frame: Placement) -> Lines:
    if outline.isNull() or not outline.Edges:
        raise InputError("its sketch is empty")
    return moved([np.array(edge.discretize(17)) for edge in outline.Edges], matrix_of(frame.inverse()))
