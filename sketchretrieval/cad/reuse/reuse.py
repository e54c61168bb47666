"""Rebuilding one feature of a part on a face of the user's own Body (Liu et al. 2013, Fig. 13)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from FreeCAD import Placement, Rotation, Vector

from sketchretrieval.cad import documents, source
from sketchretrieval.cad.insert import history, placing
from sketchretrieval.cad.reuse import replay
from sketchretrieval.cad.reuse.features import KINDS, Feature, features
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part

__all__ = ["Feature", "features", "reuse"]


def reuse(
    part: Part,
    feature_name: str,
    body: Any,
    face_name: str,
    *,
    at: Sequence[float] | None = None,
    notify: Callable[[str], None] | None = None,
) -> Any:
    """Rebuild a feature with its sketch, constraints and patterns on a flat face of `body`, and return it.

    `face_name` is a face of the Body's tip, such as "Face6". The feature and its repeats are centred on that face,
    or on the global point `at`. `notify` hears of patterns that are left out. It is one undo step, and after an
    `InputError` nothing has changed.
    """
    face = _face(body, face_name)
    if feature_name not in {feature.name for feature in features(part)}:
        raise InputError(f"“{part.label}” has no sketch-based {', '.join(KINDS.values())} named {feature_name}")
    normal = placing.plane_normal(face)
    point = face.CenterOfMass if at is None else placing.frame_of(body).inverse().multVec(Vector(*at))
    point = point.projectToPlane(face.CenterOfMass, normal)

    with history.original(part) as top:
        old = top.Document.getObject(feature_name)
        seat = _seat(old)
        patterns = replay.patterns_of(old)
        left_out = [step for steps in patterns for step in steps if not _stays_level(step, seat)]
        kept = [level for steps in patterns if (level := [step for step in steps if step not in left_out])]
        seat.Base = _middle(old, kept, seat)
        with documents.transaction(body.Document, f"Reuse {old.Label}") as added:
            base = body.Tip
            new = replay.feature(old, kept, body, face_name, seat, point)
            source.record(new, part)
            _check(body, base, added(), old)
        if left_out:
            labels = ", ".join(f"“{step.Label}”" for step in left_out)
            (notify or documents.warn)(f"Left out, because the repeats would not lie on the face: {labels}.")
    return new


def _face(body: Any, face_name: str) -> Any:
    """The face, in the Body's own coordinates."""
    if body is None or not body.isDerivedFrom("PartDesign::Body"):
        raise InputError("a feature can be rebuilt only on a face of a PartDesign Body")
    if body.Tip is None or body.Tip.Shape.isNull():
        raise InputError(f"“{body.Label}” has no solid yet")
    face = {f"Face{number}": face for number, face in enumerate(body.Tip.Shape.Faces, 1)}.get(face_name)
    if face is None:
        raise InputError(f"“{body.Label}” has no face named {face_name}")
    if not placing.plane_normal(face):
        raise InputError(f"{face_name} is not flat; pick a planar face")
    return face


def _seat(feature: Any) -> Any:
    """The frame, in the source, that is to meet the face: Z leads out of the material and the origin is at its level.

    What is added stands wholly on the face, and what is removed lies wholly under it.
    """
    sketch, adds = feature.Profile[0], replay.adds(feature)
    if KINDS[feature.TypeId] not in ("revolution", "groove"):
        return sketch.Placement * Placement(Vector(), Rotation(Vector(1, 0, 0), 180 * feature.Reversed))
    seat = Placement(feature.Base, Rotation(Vector(0, 0, 1), feature.Axis))
    x, y, z = _points(sketch.Shape, seat).T
    radii, lower = np.hypot(x, y), z < (z.min() + z.max()) / 2
    if (radii[lower].max() >= radii[~lower].max()) != adds:  # The wider end goes to the face.
        seat, z = seat * Placement(Vector(), Rotation(Vector(1, 0, 0), 180)), -z
    return seat * Placement(Vector(0, 0, z.min() if adds else z.max()), Rotation())


def _stays_level(step: Any, seat: Any) -> bool:
    """Whether a pattern turns about the face's normal, or shifts or mirrors along the face."""
    up = seat.Rotation.multVec(Vector(0, 0, 1))
    wanted = 1 if step.TypeId == "PartDesign::PolarPattern" else 0
    guides = replay.guides(step).values()
    return bool(guides) and all(abs(abs(line.direction * up) - wanted) < 1e-6 for line in guides)


def _middle(feature: Any, patterns: list[list[Any]], seat: Any) -> Any:
    """The point at the seat's level that lies in the middle of a feature and its repeats."""
    if KINDS[feature.TypeId] in ("revolution", "groove") and not patterns:
        return seat.Base
    points = _points(feature.Profile[0].Shape, seat)
    spread = [points]
    for steps in patterns:
        repeats = points
        for step in steps:
            repeats = _repeated(repeats, step, seat)
        spread.append(repeats)
    together = np.concatenate(spread)
    x, y, _ = (together.min(axis=0) + together.max(axis=0)) / 2
    return seat.multVec(Vector(x, y, 0))


def _repeated(points: np.ndarray, step: Any, seat: Any) -> np.ndarray:
    """`points`, in the seat's frame, with enough of their repeats to show how far a pattern reaches."""
    for prop, line in replay.guides(step).items():
        origin = np.array(seat.inverse().multVec(line.point))
        direction = np.array(seat.Rotation.inverted().multVec(line.direction))
        if prop == "MirrorPlane":
            more = points - 2 * np.outer((points - origin) @ direction, direction)
        elif prop == "Axis":  # Centred on the axis, however few the repeats.
            more = 2 * origin - points
        else:
            suffix = prop.removeprefix("Direction")
            sign = -1 if getattr(step, f"Reversed{suffix}") else 1
            more = points + sign * getattr(step, f"Length{suffix}").Value * direction
        points = np.concatenate([points, more])
    return points


def _points(outline: Any, frame: Any) -> np.ndarray:
    if outline.isNull() or not outline.Edges:
        raise InputError("its sketch is empty")
    inverse = frame.inverse()
    return np.array([inverse.multVec(point) for edge in outline.Edges for point in edge.discretize(17)])


def _check(body: Any, base: Any, added: list[Any], old: Any) -> None:
    body.Document.recompute([body])
    for obj in (*added, body):
        if not obj.isValid():
            cause = " ".join(obj.getStatusString().split())
            raise InputError(f"“{old.Label}” cannot be rebuilt there: {cause}")
    before, after = base.Shape, body.Tip.Shape
    if after.isNull() or not after.isValid() or not after.Solids:
        raise InputError(f"“{old.Label}” would not leave a valid solid there")
    if len(after.Solids) > len(before.Solids):
        raise InputError(f"“{old.Label}” would leave the Body in {len(after.Solids)} separate pieces")
    # A Body that allows only one solid keeps one of two pieces without a word, and it may be the new one.
    replaced = replay.adds(old) and not after.isInside(before.Vertexes[0].Point, 1e-5, True)
    if replaced or abs(after.Volume - before.Volume) <= 1e-12 * before.Volume:
        raise InputError(f"“{old.Label}” would miss the Body there")
