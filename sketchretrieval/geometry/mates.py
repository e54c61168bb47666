"""What a part can be joined by: its shank, bore, shoulder, flats and hole patterns, measured from its triangles."""

from typing import NamedTuple

import numpy as np
import scipy

from sketchretrieval.geometry import triangles
from sketchretrieval.geometry.rims import Rims, rims_of
from sketchretrieval.geometry.turned import CLOSE, OVER, Turned, frame_at, shift
from sketchretrieval.parts import Mesh

VERSION = "1"
PATTERNS = 3  # Of a part, those with the most holes are kept,
POINTS = 8  # and of a pattern, the outermost holes.
_TRIANGLES = 400_000  # A finer mesh is a scan or a whole machine, and is given no mates.

# Millimetres, and 0 for what a part lacks. "The axis" is the one that its largest circles share.
MATES = np.dtype(
    [
        ("length", "f4"),  # Along the axis.
        ("outer", "f4"),  # The diameter that it sweeps about the axis: a screw's head, a bearing's outside.
        ("offset", "f4"),  # From the axis to the middle of the part, as a share of `outer`.
        ("shank", "f4"),  # The diameter of the round end that would enter a hole; `outer` if it has no head.
        ("reach", "f4"),  # From that end to the shoulder.
        ("cone", "f4"),  # The shoulder's rise for each millimetre outward: 0 if flat, 1 under a countersunk head.
        ("sleeve", "f4"),  # The share of `length` that is a smooth cylinder of the shank's diameter.
        ("bore", "f4"),  # Along the axis. If `through` is 0, it is blind or stepped, and `depth` deep.
        ("depth", "f4"),
        ("through", "f4"),  # The thickest rod that passes.
        ("recess", "f4"),  # How deep a drive, such as a hexagon socket, is sunk into an end.
        ("sides", "f4"),  # How many spanner flats it has,
        ("flats", "f4"),  # and the width across them.
        ("holes", "f4"),  # The number of round holes.
        ("inners", "f4", 4),  # Diameters of holes, the bore first.
        ("outers", "f4", 4),  # Diameters of shafts and bosses, the largest first.
        ("count", "f4", PATTERNS),  # The number of holes in each pattern,
        ("drill", "f4", PATTERNS),  # their diameter,
        ("span", "f4", PATTERNS),  # the distance between its first two points, which are the farthest apart,
        ("boss", "f4", PATTERNS),  # the diameter about its middle of what stands proud of its face,
        ("opening", "f4", PATTERNS),  # and that of a hole in its middle.
        ("points", "c8", (PATTERNS, POINTS)),  # As x + iy about the middle. The first fills the spare places.
    ]
)
AXIAL = np.dtype(MATES.descr[: MATES.descr.index(("holes", "<f4"))])  # The measures about the axis, which come first.


class Mates(NamedTuple):
    """A part's measures, and where on it they lie."""

    row: np.ndarray  # One element of MATES, with no dimensions.
    turned: Turned  # The part with the end of its shank on the origin, the rest above, and a flat facing X.
    faces: list[np.ndarray]  # For each pattern, the frame of its points. Z points into the part.


def describe(mesh: Mesh) -> np.ndarray:
    """A part's row of MATES, as an array of one, to be joined with those of other parts."""
    return measure(mesh).row[None] if len(mesh.faces) <= _TRIANGLES else np.zeros(1, MATES)


def measure(mesh: Mesh) -> Mates:
    row, rims, middle = np.zeros((), MATES), rims_of(mesh), np.array(triangles.centre(mesh))
    circles = rims.where(rims.round)
    axes = circles.axes()
    turned = _on_its_tip(Turned(mesh, _axis(mesh, circles, axes, middle)), row)
    row["offset"] = np.hypot(*((middle - turned.frame[:3, 3]) @ turned.frame[:3, :2])) / max(row["outer"], CLOSE)
    _bore(turned, row)
    drills = circles.narrowest()
    row["holes"] = len(set(axes[circles.holes].tolist()))
    bores = [2 * wall.radius for wall in turned.walls if wall.hollow]
    shafts = [2 * wall.radius for wall in reversed(turned.walls) if not wall.hollow]
    for name, sizes in (
        ("inners", [float(row["bore"]), *drills[circles.holes], *bores]),
        ("outers", [*shafts, float(row["shank"])]),
    ):
        distinct = list(dict.fromkeys(round(float(size), 2) for size in sizes if size))[:4]
        row[name][: len(distinct)] = distinct
    faces = _patterns(mesh, circles.where(circles.holes), drills[circles.holes], row)
    row["sides"], row["flats"], angle = turned.flats
    return Mates(row, turned.moved(shift(angle=angle)) if angle else turned, faces)


def is_screw(mates: np.ndarray) -> np.ndarray:
    """Which rows are a solid round shank under a head of a screw's proportions."""
    shank, head = mates["shank"], mates["outer"]
    headed = (head > 1.2 * shank) & (head < 3.3 * shank) & (mates["length"] - mates["reach"] < 1.7 * shank)
    return headed & (mates["through"] == 0) & (mates["offset"] < 0.05)


def screw_length(mates: np.ndarray) -> np.ndarray:
    """The length that a screw is sold by: under the head, or over all if it is countersunk."""
    return np.where(mates["cone"] > 0.3, mates["length"], mates["reach"])


def _axis(mesh: Mesh, circles: Rims, axes: np.ndarray, middle: np.ndarray) -> np.ndarray:
    """Of the largest circles, or else the one about which the surface is spread most evenly."""
    if len(axes):
        best = np.bincount(axes, circles.diameters).argmax()
        origin, axis = circles.centres[best], circles.normals[best]
    else:
        weights = np.linalg.norm(triangles.area_vectors(mesh), axis=1)
        corners = mesh.vertices[mesh.faces] - middle
        points = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1).reshape(-1, 3)
        spreads, ways = np.linalg.eigh(points.T * weights.repeat(4) @ points)
        origin, axis = middle, ways[:, 0 if spreads[1] - spreads[0] > spreads[2] - spreads[1] else 2]
    return frame_at(origin, axis * np.sign(axis[np.abs(axis).argmax()]))


def _on_its_tip(turned: Turned, row: np.ndarray) -> Turned:
    """Stand the part on the end with the longer shank, and measure that."""
    ends = [turned.moved(shift(turned.heights.min())), turned.moved(shift(turned.heights.max()) @ OVER)]
    length, outer = float(np.ptp(turned.heights)), float(turned.radii.max())
    (reach, radius), turned = max(((_shank(end), end) for end in ends), key=lambda end: round(end[0][0], 2))
    if reach < 0.15 * length:
        reach, radius, turned = length, outer, ends[0]
    else:
        pace = 0.2 * (outer - radius)
        heights = [turned.lowest(radius + paces * pace) for paces in (1, 2, 3)]
        row["cone"] = cone = min(np.diff(heights).min() / pace, 3)
        reach = heights[0] - cone * pace
    crest = turned.places[(np.abs(turned.radii - radius) < 0.05 * radius) & (turned.heights <= reach + CLOSE)]
    row["length"], row["outer"] = length, 2 * outer
    if len(np.unique(np.floor(np.angle(crest) * 6 / np.pi + 0.37) % 12)) > 8:  # It is round.
        smooth = (wall for wall in turned.walls if not wall.hollow and abs(wall.radius - radius) < 0.02 * radius)
        row["shank"], row["reach"] = 2 * radius, reach
        row["sleeve"] = sum(wall.cover * (wall.high - wall.low) for wall in smooth) / max(length, CLOSE)
    return turned


def _shank(turned: Turned) -> tuple[float, float]:
    """The length and radius of the longest stretch from below that keeps one width, and ends at something wider.

    It goes by the widest so far, so a modelled thread counts by its crest.
    """
    order = np.argsort(turned.heights)
    heights, widest = turned.heights[order], np.maximum.accumulate(turned.radii[order])
    ends = np.searchsorted(widest, 1.06 * widest, side="right")
    below = np.flatnonzero((widest < 0.9 * widest[-1]) & (widest > 0.02 * widest[-1]))
    if not len(below):
        return 0.0, 0.0
    start = below[(heights[ends[below]] - heights[below]).argmax()]
    reach = turned.lowest(1.06 * widest[start])
    radius = float(widest[max(np.searchsorted(heights, (heights[start] + reach) / 2) - 1, start)])
    return (reach, radius) if reach - heights[start] > 0.4 * reach else (0.0, 0.0)


def _bore(turned: Turned, row: np.ndarray) -> None:
    length, opening = float(row["length"]), turned.opening()
    bores = [wall for wall in turned.walls if wall.hollow]
    if opening:
        # A set screw, a key or a flat may stand in it, and a lock nut's insert is a little narrower.
        inside = [wall for wall in bores if wall.radius < 1.05 * bores[0].radius and wall.radius < 3 * opening]
        radius = max(inside, key=lambda wall: wall.high - wall.low).radius if inside else opening
        row["bore"], row["depth"], row["through"] = 2 * radius, length, 2 * opening
    elif len(turned.crossings):
        below, above = turned.crossings.min(), length - turned.crossings.max()
        row["recess"] = max(below, above)
        ends = [wall for wall in bores if wall.low < below or wall.high > length - above]
        if deep := [wall for wall in ends if wall.high - wall.low > 1.5 * wall.radius]:
            row["bore"], row["depth"] = 2 * deep[0].radius, deep[0].high - deep[0].low


def _patterns(mesh: Mesh, holes: Rims, drills: np.ndarray, row: np.ndarray) -> list[np.ndarray]:
    """Equal holes in one plane. Of two with as many, that with a boss is the face to mount by."""
    stacked = np.triu(scipy.spatial.distance.cdist(holes.centres, holes.centres) < 0.05, 1).any(
        axis=1
    )  # As the rings of a bearing are.
    groups: list[tuple] = []
    left = np.flatnonzero(~stacked)
    while len(left) > 1 and len(groups) < 12:
        normal = holes.normals[left[0]]
        level = (holes.normals @ normal > 0.9999) & (np.abs((holes.centres - holes.centres[left[0]]) @ normal) < CLOSE)
        same = level[left] & (np.abs(drills[left] - drills[left[0]]) < 0.05)
        if same.sum() > 1:
            frame = frame_at(holes.centres[left[same]].mean(axis=0), -normal)
            face = Turned(mesh, frame)
            boss = 2 * face.radii[face.heights < -CLOSE].max(initial=0)
            if boss:  # Its foot may be wider than its top.
                proud = mesh.faces[(face.heights[mesh.faces] < -CLOSE).any(axis=1)]
                boss = 2 * face.radii[proud].max()
            places = (holes.centres - frame[:3, 3]) @ frame[:3, :2] @ (1, 1j)
            span = 2 * np.abs(places[left[same]]).max()
            opening = holes.diameters[level & (np.abs(places) < 0.1)].max(initial=0)
            rank = (boss > span, -same.sum(), not boss, -round(span, 1))
            groups.append((rank, frame, places[left[same]], drills[left[0]], boss, opening))
        left = left[~same]
    groups = sorted(groups, key=lambda group: group[0])[:PATTERNS]
    for slot, (_, _, places, drill, boss, opening) in enumerate(groups):
        points = places[np.argsort(-np.abs(places).round(2), kind="stable")[:POINTS]]
        second = np.abs(points - points[0]).argmax()
        points[[1, second]] = points[[second, 1]]
        row["points"][slot] = np.concatenate([points, [points[0]] * (POINTS - len(points))])
        row["count"][slot], row["drill"][slot], row["span"][slot] = len(places), drill, abs(points[1] - points[0])
        row["boss"][slot], row["opening"][slot] = boss, opening
    return [group[1] for group in groups]
