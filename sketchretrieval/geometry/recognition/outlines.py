"""Flat outlines: of walls seen along their axis, and of the borders of a patch."""

import math

import numpy as np

from sketchretrieval.geometry.feature import Outline
from sketchretrieval.geometry.solid import NEAR, Border, Solid, cross, length, merged, unit

GAP = 10 * NEAR


def circle(radius: float) -> Outline:
    half = radius * np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]])
    return [half, -half]


def polygon(corners: np.ndarray) -> Outline:
    return list(np.stack([corners, np.roll(corners, -1, axis=0)], axis=1))


def of_borders(borders: list[Border], basis: np.ndarray) -> Outline:
    """A loop that lies square to the last row of `basis`, in the coordinates of the other two."""
    runs = []
    for border in borders:
        points = border.points @ basis[:2].T
        closed = border.corners[0] == border.corners[1]
        if border.curve == "circle":
            runs += [points[:5:2], points[4::2]] if closed else [points[::4]]
        else:
            runs.append(points)
    return runs


def of_wall(solid: Solid, wall: list[int], basis: np.ndarray) -> Outline:
    """The patches of one surface from above, running with the air on their left."""
    patch, axis = merged([solid.patches[number] for number in wall]), basis[2]
    if patch.surface == "plane":
        points, along = np.concatenate([solid.points[number] for number in wall]), cross(patch.axis, axis)
        return [points[[(points @ along).argmin(), (points @ along).argmax()]] @ basis[:2].T]
    if patch.surface in ("cylinder", "cone"):
        shares = np.linspace(-0.5, 0.5, 5 if patch.full else 3) * (1 if patch.hollow else -1)
        angles = math.atan2(patch.middle @ basis[1], patch.middle @ basis[0]) + patch.sweep * shares
        radius = patch.radius or patch.span[1] * math.tan(patch.slope)
        points = basis[:2] @ patch.origin + radius * np.c_[np.cos(angles), np.sin(angles)]
        return [points[:3], points[2:]] if patch.full else [points]
    rims = [border for border in solid.around[wall[0]] if border.curve != "line"] or solid.around[wall[0]]
    rim = max(rims, key=lambda border: (round(border.length, 2), (border.points @ axis).mean()))
    upper = (rim.points @ axis).mean() > (solid.points[wall[0]] @ axis).mean()
    return [rim.points[:: 1 if upper else -1] @ basis[:2].T]


def chained(runs: list[np.ndarray]) -> tuple[Outline, int]:
    """Runs joined end to start, with lines across the gaps, and the number of those. The widest gap comes last."""
    starts, ends = (np.array([run[end] for run in runs]) for end in (0, -1))
    distances = np.linalg.norm(ends[:, None] - starts, axis=2)
    order = [int(distances.min(axis=0).argmax())]
    while len(order) < len(runs):
        distances[:, order[-1]] = np.inf
        order.append(int(distances[order[-1]].argmin()))
    outline: Outline = []
    for index, following in zip(order, np.roll(order, -1), strict=True):
        run = runs[index].copy()
        if length(run[-1] - starts[following]) > GAP:
            outline += [run, np.array([run[-1], starts[following]])]
        else:
            run[-1] = starts[following]
            outline.append(run)
    return outline, len(outline) - len(runs)


def sampled(outline: Outline) -> np.ndarray:
    """Points, (n, 2), in order round an outline, with those where an arc reaches farthest along X or Y."""
    return np.concatenate([_arc(run) if len(run) == 3 else run for run in outline])


def area(outline: Outline) -> float:
    """Positive if it runs anticlockwise."""
    x, y = sampled(outline).T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def centre_of(arc: np.ndarray) -> np.ndarray:
    chords = arc[1:] - arc[0]
    return arc[0] + np.linalg.lstsq(2 * chords, (chords**2).sum(axis=1), rcond=None)[0]


def squared(outline: Outline, basis: np.ndarray) -> tuple[Outline, np.ndarray, np.ndarray, np.ndarray]:
    """An outline about its middle, with X along its length. Also that middle in space, the new basis, and its size."""
    lines = [run[1] - run[0] for run in outline if len(run) == 2]
    x = unit(max(lines, key=lambda line: round(length(line), 2))) if lines else np.array([1.0, 0.0])
    turn = np.array([x, [-x[1], x[0]]])
    points = sampled([run @ turn.T for run in outline])
    if np.ptp(points[:, 1]) > np.ptp(points[:, 0]) + GAP:
        turn, points = np.array([turn[1], -turn[0]]), np.c_[points[:, 1], -points[:, 0]]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    corners = np.concatenate([run[:1] for run in outline]) @ turn.T
    if len(lines) == len(outline) and np.ptp(np.linalg.norm(corners - corners.mean(axis=0), axis=1)) < GAP:
        middle = corners.mean(axis=0)
    basis = np.array([*(turn @ basis[:2]), basis[2]])
    return [run @ turn.T - middle for run in outline], middle @ basis[:2], basis, np.ptp(points, axis=0)


def _arc(run: np.ndarray) -> np.ndarray:
    centre = centre_of(run)
    start, half, _ = np.angle((run - centre) @ [1, 1j])
    sweep = 2 * math.remainder(half - start, math.tau)
    quarters = np.arange(-8, 9) * math.pi / 2 - start
    turns = np.sort([*np.linspace(0, 1, 7), *(share for share in quarters / (sweep or 1) if 0 < share < 1)]) * sweep
    return centre + length(run[0] - centre) * np.c_[np.cos(start + turns), np.sin(start + turns)]
