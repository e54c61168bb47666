"""Joining equal features into patterns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import scipy

from sketchretrieval.geometry.feature import Feature
from sketchretrieval.geometry.patterns import PLAY, Pattern, pattern_of, patterns_in
from sketchretrieval.geometry.recognition import names
from sketchretrieval.geometry.solid import aligned


def repeated(features: list[Feature]) -> list[Feature]:
    """Equal features as one: a pattern in each plane or round an axis, and those that stand alone together."""
    kinds: dict[str, list[list[Feature]]] = {}
    for feature in features:
        sizes = [size for key, size in feature.dimensions.items() if key != "depth" or not feature.through]
        lots = kinds.setdefault(feature.name + names.mm(*sizes), [])
        for lot in lots:
            if laid := _laid_like(feature, lot[0]):
                lot.append(laid)
                break
        else:
            lots.append([feature])
    return [feature for lots in kinds.values() for lot in lots for feature in _patterns(lot)]


def _patterns(lot: list[Feature]) -> Iterator[Feature]:
    if len(lot) == 1 or lot[0].kind in ("chamfer", "round"):
        yield lot[0] if len(lot) == 1 else _joined(lot, _scattered(lot))
        return
    planes: list[list[Feature]] = []
    for feature in lot:
        plane = next((plane for plane in planes if _level(feature, plane[0])), None)
        planes.append([feature]) if plane is None else plane.append(feature)
    if len(planes) > 1 and (ring := _ring(lot)):
        yield _joined(lot, ring)
        return
    for plane in (plane for plane in planes if len(plane) > 1):
        if all(_carried(plane[0], other, np.eye(3)) for other in plane):
            yield from (_joined(plane, pattern) for pattern in patterns_in(_places(plane)))
        else:
            yield _joined(plane, _ring(plane) or _scattered(plane))
    if alone := [plane[0] for plane in planes if len(plane) == 1]:
        row = pattern_of(_places(alone))
        slid = all(_carried(alone[0], other, np.eye(3)) for other in alone)
        yield _joined(alone, row if slid and row.kind != "circle" else _scattered(alone))


def _joined(lot: list[Feature], pattern: Pattern) -> Feature:
    members = [lot[index] for index in pattern.order]
    return replace(
        members[0],
        name=names.several(members[0].name, pattern),
        faces=tuple(sorted(face for member in members for face in member.faces)),
        frames=np.concatenate([member.frames for member in members]),
        pattern=pattern,
    )


def _places(lot: list[Feature]) -> np.ndarray:
    return np.array([feature.place for feature in lot])


def _scattered(lot: list[Feature]) -> Pattern:
    return Pattern("scattered", tuple(range(len(lot))), _places(lot), centre=_places(lot).mean(axis=0))


def _level(first: Feature, second: Feature) -> bool:
    return aligned(first.direction, second.direction) and abs((first.place - second.place) @ first.direction) < PLAY


def _ring(lot: list[Feature]) -> Pattern | None:
    """The circle round which the features turn as they go."""
    ring = pattern_of(_places(lot), turning=True)
    if ring.kind != "circle":
        return None
    turns = scipy.spatial.transform.Rotation.from_rotvec(
        np.outer(np.arange(len(lot)) * ring.angle, ring.axis)
    ).as_matrix()
    first = lot[ring.order[0]]
    return ring if all(_carried(first, lot[i], turn) for i, turn in zip(ring.order, turns, strict=True)) else None


def _marks(feature: Feature) -> np.ndarray:
    """Points that fix how a feature lies about its place. What is round has only its direction."""
    if "diameter" in feature.dimensions or not (feature.profile or feature.section):
        return feature.direction[None]
    runs = feature.section or feature.profile[0]
    axes = feature.frames[0, :3, [int(feature.kind != "groove"), 2] if feature.section else [0, 1]]
    return np.concatenate([np.concatenate(runs) @ axes + feature.direction, [feature.direction]])


def _carried(first: Feature, second: Feature, turn: np.ndarray) -> bool:
    """Whether the first feature, turned about its place, lies as the second does."""
    return bool(scipy.spatial.KDTree(_marks(second)).query(_marks(first) @ turn.T)[0].max() < 3 * PLAY)


def _laid_like(feature: Feature, model: Feature) -> Feature | None:
    """A feature with the model's profile, in a frame that is turned or mirrored to suit, if they have one shape."""
    if not feature.profile or "diameter" in feature.dimensions or not model.profile:
        return feature
    ours, theirs = (np.concatenate(one.profile[0]) @ [1, 1j] for one in (feature, model))
    x = complex(*model.frames[0, :3, 0] @ feature.frames[0, :3, :2])
    for hand in (1, -1) if len(ours) == len(theirs) else ():
        shape = theirs.real + hand * 1j * theirs.imag
        far = shape[np.abs(shape).argmax()]
        turns = [point / far for point in ours if abs(abs(point) - abs(far)) < 3 * PLAY]
        for turn in sorted(turns, key=lambda turn: abs(turn - x)):
            spin = np.eye(4)
            spin[:3, :3] = scipy.spatial.transform.Rotation.from_rotvec([0, 0, np.angle(turn)]).as_matrix() * (
                1,
                hand,
                1,
            )
            opens = np.allclose(spin[:2, :2] @ _opening(model), _opening(feature), atol=0.01)
            if opens and np.abs(ours[:, None] - shape * turn).min(axis=0).max() < 3 * PLAY:
                return replace(
                    feature, frames=feature.frames @ spin, profile=model.profile, open_sides=model.open_sides
                )
    return None


def _opening(feature: Feature) -> np.ndarray:
    return sum((way * np.eye(2)[axis] for axis, way in feature.open_sides), np.zeros(2))
