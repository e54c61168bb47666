"""Equal things that stand in a row, a grid or a circle."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import scipy

from sketchretrieval.geometry.solid import frame, length, unit

PLAY = 0.01  # Millimetres by which a member may miss its place.


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where equal things stand."""

    kind: Literal["single", "row", "grid", "circle", "scattered"]
    order: tuple[int, ...]  # Indices of the places that were given. A grid runs along its first step first.
    places: np.ndarray  # (n, 3), in that order.
    counts: tuple[int, ...] = ()  # Along each of `steps`; a grid's longer side comes first.
    steps: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))  # From one to the next: one row, or two.
    axis: np.ndarray = field(default_factory=lambda: np.zeros(3))  # Of a circle, which runs anticlockwise about it.
    centre: np.ndarray = field(default_factory=lambda: np.zeros(3))  # Of a circle; else the middle of the places.
    angle: float = 0.0  # Radians from one to the next on a circle.

    @property
    def radius(self) -> float:
        return length(self.places[0] - self.centre)

    @property
    def full(self) -> bool:
        """Whether a circle's members are spread evenly all the way round."""
        return abs(self.angle * len(self.order) - math.tau) < 1e-6


def pattern_of(places: np.ndarray, turning: bool = False) -> Pattern:
    """The one pattern that all `places`, (n, 3), make. Four on a square are a grid, unless the things are `turning`."""
    order, centre = tuple(range(len(places))), places.mean(axis=0)
    if len(places) == 1:
        return Pattern("single", order, places, centre=centre)
    found = (None if turning else _lattice(places)) or _circle(places)
    return found or Pattern("scattered", order, places, centre=centre)


def patterns_in(places: np.ndarray) -> list[Pattern]:
    """`places` as one pattern or, failing that, as a few concentric circles or rectangles, or as parallel rows."""
    whole = pattern_of(places)
    if whole.kind != "scattered":
        return [whole]
    for key in (np.linalg.norm(places - whole.centre, axis=1), *places.T):
        ranked = np.argsort(key, kind="stable")
        groups = np.split(ranked, np.flatnonzero(np.diff(key[ranked]) > PLAY) + 1)
        if 1 < len(groups) <= min(4, 1 + len(places) // 4):
            found = [pattern_of(places[group]) for group in groups]
            if all(one.kind != "scattered" for one in found) and sum(len(group) < 3 for group in groups) < 2:
                return [
                    replace(one, order=tuple(group[list(one.order)].tolist()))
                    for one, group in zip(found, groups, strict=True)
                ]
    return [whole]


def _lattice(places: np.ndarray) -> Pattern | None:
    """A row, or a grid with square corners."""
    centre = places.mean(axis=0)
    reach = np.linalg.norm(places - centre, axis=1)
    start = min(places[reach > reach.max() - PLAY], key=lambda place: tuple(place.round(2)))
    left, steps, counts = places - start, list[np.ndarray](), list[int]()
    while len(steps) < 2 and (distances := np.linalg.norm(left, axis=1)).max() > PLAY:
        way = unit(left[np.where(distances > PLAY, distances, np.inf).argmin()])
        along = left @ way
        count = round(along.max() / distances[distances > PLAY].min()) + 1
        steps.append(way * along.max() / (count - 1))
        counts.append(count)
        left = left[np.abs(along) < PLAY]
    if not counts or math.prod(counts) != len(places):
        return None
    longest = np.argsort([-round(length(step) * (count - 1), 2) for step, count in zip(steps, counts, strict=True)])
    strides, sizes = np.array(steps)[longest], tuple(counts[side] for side in longest)
    misses, order = scipy.spatial.KDTree(places).query(
        start + np.array(list(np.ndindex(*sizes[::-1])))[:, ::-1] @ strides
    )
    if misses.max() > PLAY:
        return None
    kind: Literal["row", "grid"] = "row" if len(sizes) == 1 else "grid"
    return Pattern(kind, tuple(order.tolist()), places[order], sizes, strides, centre=centre)


def _circle(places: np.ndarray) -> Pattern | None:
    if len(places) < 3:
        return None
    centre = places.mean(axis=0)
    _, spread, ways = np.linalg.svd(places - centre, full_matrices=False)
    if spread[1] < PLAY or spread[2] > PLAY * math.sqrt(len(places)):
        return None
    x, y, axis = frame(ways[2] * np.sign(ways[2][np.abs(ways[2]).argmax()]))
    flat = (places - centre) @ np.array([x, y]).T
    middle = np.linalg.lstsq(np.c_[2 * flat, np.ones(len(flat))], (flat**2).sum(axis=1), None)[0][:2]
    radii, angles = np.hypot(*(flat - middle).T), (np.arctan2(*(flat - middle).T[::-1]) + 1e-3) % math.tau
    order = np.argsort(angles)
    gaps = np.diff(angles[order], append=angles[order[0]] + math.tau)
    play = PLAY / radii.max()
    if np.ptp(gaps) < 2 * play:
        angle = math.tau / len(places)
    else:
        order, gaps = np.roll(order, -gaps.argmax() - 1), np.delete(gaps, gaps.argmax())
        angle = float(gaps.mean())
        # Any three corners of an isosceles triangle lie evenly on some arc.
        if np.ptp(gaps) > 2 * play or (len(places) == 3 and abs(math.remainder(math.degrees(angle), 5)) > 0.01):
            return None
    if np.ptp(radii) > 2 * PLAY:
        return None
    centre = centre + middle[0] * x + middle[1] * y
    return Pattern(
        "circle", tuple(order.tolist()), places[order], (len(places),), axis=axis, centre=centre, angle=angle
    )
