"""The ways in which a profile could be swept to make some of a solid's faces: along a direction, or round an axis.

Seen along its sweep, each such face (a *wall*) is a line or a circle. These are prolonged into a `Drawing`, and the
sweep is cut into slabs at the levels where faces begin and end.
"""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sketchretrieval.cad.rebuild.drawing import Circle, Drawing, Line
from sketchretrieval.cad.rebuild.skin import Skin, Spots
from sketchretrieval.geometry.solid import NEAR, Patch, across, frame, length, parallel, unit

PLANES = np.array([[[0, 1, 0], [0, 0, 1], [1, 0, 0]], [[1, 0, 0], [0, 0, 1], [0, -1, 0]], np.eye(3)])  # YZ, XZ, XY.
_DIRECTIONS = 20
_SQUARE = 2e-5  # The cosine below which two directions are at right angles.
_OFF_CENTRE = 0.4714  # Midpoints would fall on the curves of other drawings.
_ROUND = ("cylinder", "cone", "torus", "sphere")


class Sweep:
    """`spots` lie on the walls, one for each edge and slab; `halves` are their edges, with the material on the left."""

    axes: np.ndarray  # Rows: the X, Y and Z of a sketch.
    origin = np.zeros(3)
    levels: np.ndarray
    spans: dict[int, list[tuple[int, int]]]  # By wall, the levels between which it lies, and a choice where unsure.

    def flat(self, points: np.ndarray) -> np.ndarray:
        """Where points of the solid lie in the drawing."""
        raise NotImplementedError

    def slab(self, points: np.ndarray) -> np.ndarray:
        """Slab n lies between levels n - 1 and n."""
        raise NotImplementedError

    def _raised(self, points: np.ndarray, lefts: np.ndarray, wall: int) -> tuple[np.ndarray, np.ndarray]:
        """Points and directions of the drawing, at each of some places along the sweep: (points, places, 3)."""
        raise NotImplementedError

    def _draw(self, skin: Skin, walls: dict[int, Line | Circle], guides: list[Line], box: np.ndarray) -> None:
        curves: list[Line | Circle] = []
        numbers = {wall: _merge(curves, curve, skin.near, skin.size) for wall, curve in walls.items()}
        for guide in guides:
            _merge(curves, guide, skin.near, skin.size)
        reach = skin.size * min(1, (30 / len(curves)) ** 3)
        for number, curve in enumerate(curves):
            if isinstance(curve, Line):
                more = max(reach, (curve.high - curve.low) / 2) + 2 * skin.sag
                curves[number] = curve._replace(low=curve.low - more, high=curve.high + more)
        self.drawing = drawing = Drawing(curves, box[0], box[1], skin.near)
        lots, halves = [], [np.zeros(0, int)]
        for wall, number in numbers.items():
            edges = np.flatnonzero(drawing.curve == number)[::2]
            middles, headings = drawing.at(edges, _OFF_CENTRE)
            if isinstance(line := walls[wall], Line):
                along = (middles / line.way).real
                edges, middles, headings = (
                    a[(along > line.low) & (along < line.high)] for a in (edges, middles, headings)
                )
            points, lefts = self._raised(middles, 1j * headings, wall)
            edges, points, lefts = np.repeat(edges, points.shape[1]), points.reshape(-1, 3), lefts.reshape(-1, 3)
            held, normals = skin.holding(wall, points)
            outwards = (lefts[held] * normals).sum(axis=1) > 0
            lots.append(Spots(points[held], lefts[held] * np.where(outwards, 1, -1)[:, None], np.full(len(held), wall)))
            halves.append(edges[held] ^ outwards)
        # Where an ignored blend is, the walls on either side of it may be followed on to their sharp corner.
        middles, _ = drawing.at(np.arange(len(drawing.start)), 0.5)
        self.blended = np.zeros(len(middles), bool)
        for patch in np.flatnonzero(skin.ignored):
            seen = self.flat(skin.solid.points[patch])
            if max(np.ptp(seen.real), np.ptp(seen.imag)) < 2 * skin.ignored[patch]:
                self.blended |= np.abs(middles - seen.mean()) < 1.2 * skin.ignored[patch]
        self.spots, self.halves = Spots.joined(lots), np.concatenate(halves)


class Straight(Sweep):
    def __init__(self, skin: Skin, axes: np.ndarray) -> None:
        self.axes, way = axes, axes[2]
        walls: dict[int, Line | Circle] = {}
        caps = []
        for index, patch in enumerate(skin.solid.patches):
            if not skin.areas[index]:
                continue
            if patch.surface == "cylinder" and _along(patch.axis, way):
                walls[index] = Circle(complex(self.flat(patch.origin)), patch.radius)
            elif patch.surface == "plane" and abs(patch.axis @ way) < _SQUARE:
                through = complex(self.flat(patch.origin))
                walls[index] = _line(
                    through,
                    1j * complex(self.flat(patch.axis)),
                    self.flat(np.r_[skin.outline(index), skin.triangles[index].reshape(-1, 3)]),
                )
            elif patch.surface == "plane" and _along(patch.axis, way):
                caps.append(patch.origin @ way)
        self.caps = _distinct(np.array(caps), skin.near)
        extents = {wall: self._extents(skin, wall) for wall in walls}
        self.levels = _distinct(np.r_[self.caps, [z for pairs in extents.values() for z in np.ravel(pairs)]], skin.near)
        self.spans = {
            wall: [tuple(np.searchsorted(self.levels, np.array(pair) + 2 * skin.near) - 1) for pair in pairs]
            for wall, pairs in extents.items()
        }
        if walls:
            points, margin = self.flat(np.concatenate(skin.triangles)), _tidy(skin.size / 20)
            box = np.array([[points.real.min(), points.imag.min()], [points.real.max(), points.imag.max()]])
            self._draw(skin, walls, [], (np.rint(box / margin) + np.array([[-2], [2]])) @ (margin, 1j * margin))

    def flat(self, points: np.ndarray) -> np.ndarray:
        return points @ (self.axes[0] + 1j * self.axes[1])

    def slab(self, points: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.levels, points @ self.axes[2])

    def _extents(self, skin: Skin, wall: int) -> list[tuple[float, float]]:
        """Where a wall ends on a curved face, a tool had better go a little further."""
        heights = skin.outline(wall) @ self.axes[2]
        meshed = skin.triangles[wall] @ self.axes[2]
        curved = [border.points @ self.axes[2] for border in skin.solid.around[wall] if border.curve != "line"]
        wavy = np.concatenate([[], *(rim for rim in curved if np.ptp(rim) > skin.depth)])
        exact, loose, step = [], [], _tidy(5 * skin.sag)
        for sign in (-1, 1):
            end, seen = (sign * heights).max(), (sign * meshed).max(initial=-np.inf)
            capped = np.flatnonzero(np.abs(sign * self.caps - end) < 5 * skin.near)
            past = sign * step * math.ceil((max(end, seen) + 2 * skin.sag) / step)
            exact.append(past if seen > end + skin.depth else self.caps[capped[0]] if len(capped) else sign * end)
            loose.append(past if not len(capped) and (sign * wavy > end - skin.depth).any() else exact[-1])
        return list(dict.fromkeys([(loose[0], loose[1]), (exact[0], exact[1])]))

    def _raised(self, points: np.ndarray, lefts: np.ndarray, wall: int) -> tuple[np.ndarray, np.ndarray]:
        low, high = self.spans[wall][0]
        heights = self.levels[low:high] + _OFF_CENTRE * np.diff(self.levels[low : high + 1])
        plane = self.axes[0] - 1j * self.axes[1]
        raised = (points[:, None, None] * plane).real + heights[:, None] * self.axes[2]
        return raised, np.broadcast_to((lefts[:, None, None] * plane).real, raised.shape)


class Round(Sweep):
    """The drawing is of radius against height, and there is one slab."""

    def __init__(self, skin: Skin, origin: np.ndarray, way: np.ndarray, members: list[int]) -> None:
        plane = PLANES[1 + (abs(way[2]) < 0.5)]
        x = unit(across(plane[0 if abs(way @ plane[0]) < 0.9 else 1], way))
        self.origin, self.axes, self.levels = origin, np.array([x, way, np.cross(x, way)]), np.array([0.0, 1.0])
        patches = skin.solid.patches
        beside = {border.right for member in members for border in skin.solid.around[member]}
        beside |= {border.right for index in beside if skin.ignored[index] for border in skin.solid.around[index]}
        beside -= set(np.flatnonzero(skin.ignored).tolist())
        flats = [index for index in beside if patches[index].surface == "plane" and _along(patches[index].axis, way)]
        walls = {index: self._curve(patches[index], skin.triangles[index]) for index in [*members, *sorted(flats)]}
        self.spans = {wall: [(0, 1)] for wall in walls}
        self.whole = [wall for wall in walls if self._is_ring(skin, wall, members)]
        points = np.concatenate([np.r_[skin.outline(m), skin.triangles[m].reshape(-1, 3)] for m in members])
        points = self.flat(points)
        step = _tidy(max(points.real.max(), np.ptp(points.imag)) / 10)
        guides = []
        for member in members:
            if any(border.right not in walls for border in skin.solid.around[member]):
                rim, seen = self.flat(skin.solid.points[member]), self.flat(skin.triangles[member])
                guides += [Line(1, z) for z in (rim.imag.min(), rim.imag.max())]
                guides += [
                    Line(1, step * (round(z / step) + k)) for z, k in ((seen.imag.min(), -1), (seen.imag.max(), 1))
                ]
        corners = np.rint(np.array([1j * points.imag.min(), points.real.max() + 1j * points.imag.max()]) / step)
        self._draw(skin, walls, guides, (corners + np.array([-2j, 2 + 2j])) * step)

    def flat(self, points: np.ndarray) -> np.ndarray:
        x, height, z = np.moveaxis((points - self.origin) @ self.axes.T, -1, 0)
        return np.hypot(x, z) + 1j * height

    def slab(self, points: np.ndarray) -> np.ndarray:
        return np.ones(len(points), int)

    def _is_ring(self, skin: Skin, wall: int, members: list[int]) -> bool:
        """Whether a wall goes all the way round, but for holes in it."""
        if wall in members:
            return skin.solid.patches[wall].full or skin.solid.patches[wall].surface == "sphere"
        outermost = max(skin.solid.around[wall], key=lambda border: self.flat(border.points).real.max())
        return outermost.right in members

    def _curve(self, patch: Patch, triangles: np.ndarray) -> Line | Circle:
        height = float((patch.origin - self.origin) @ self.axes[1])
        if patch.surface == "plane":
            return Line(1, height)
        if patch.surface == "sphere":
            return Circle(1j * height, patch.radius)
        if patch.surface == "torus":
            # Of a torus that crosses its axis, a face may be on the circle from the far side.
            centres, points = np.array([1, -1]) * patch.radius + 1j * height, self.flat(triangles).reshape(-1, 1)
            return Circle(
                complex(centres[np.abs(np.abs(points - centres) - patch.tube).sum(axis=0).argmin()]), patch.tube
            )
        way = math.sin(patch.slope) + 1j * math.copysign(math.cos(patch.slope), patch.axis @ self.axes[1])
        return _line(patch.radius + 1j * height, way, self.flat(triangles))

    def _raised(self, points: np.ndarray, lefts: np.ndarray, wall: int) -> tuple[np.ndarray, np.ndarray]:
        angles = (np.arange(7) + _OFF_CENTRE) * math.tau / 7
        ways = np.outer(np.cos(angles), self.axes[0]) + np.outer(np.sin(angles), self.axes[2]) - 1j * self.axes[1]
        return self.origin + (points[:, None, None] * ways).real, (lefts[:, None, None] * ways).real


def sweeps(skin: Skin) -> list[Sweep]:
    """Those that are worth trying, the Body's Z first."""
    straight = [Straight(skin, axes) for axes in (*PLANES[::-1], *map(frame, _oblique(skin)))]
    return [sweep for sweep in (*straight, *_round(skin)) if sweep.spans]


def plane_of(normal: np.ndarray) -> np.ndarray:
    """The axes of a sketch that faces this way: those of an origin plane, if need be turned over."""
    plane = PLANES[np.abs(normal).argmax()]
    side = np.sign(plane[2] @ normal)
    return plane * [[1], [side], [side]] if _along(plane[2], normal) else frame(normal)


def _oblique(skin: Skin) -> list[np.ndarray]:
    """The directions of cylinders, of prisms with flat ends, and of whatever else a plane needs to be a wall."""
    patches, found = skin.solid.patches, list(np.eye(3))

    def take(way: np.ndarray) -> None:
        if len(found) < _DIRECTIONS and (np.abs(np.array(found) @ way) < 1 - _SQUARE**2).all():
            found.append(_upward(way))

    largest = np.argsort(-skin.areas, kind="stable")[: np.count_nonzero(skin.areas)].tolist()
    for index in largest:
        if patches[index].surface == "cylinder":
            take(patches[index].axis)
    planes = [index for index in largest if patches[index].surface == "plane"]
    for index in planes:
        beside = [patches[other] for other in {border.right for border in skin.solid.around[index]}]
        if sum(other.surface == "plane" and abs(other.axis @ patches[index].axis) < _SQUARE for other in beside) > 3:
            take(patches[index].axis)
    for index in planes:
        lines = [border for border in skin.solid.around[index] if border.curve == "line"]
        if lines and (np.abs(np.array(found) @ patches[index].axis) > _SQUARE).all():
            take(unit(np.subtract(*max(lines, key=lambda border: border.length).points)))
    return found[3:]


def _round(skin: Skin) -> Iterator[Round]:
    patches = skin.solid.patches
    axes: list[tuple[np.ndarray, np.ndarray]] = []
    members = defaultdict(list)
    curved = [index for index, patch in enumerate(patches) if patch.surface in _ROUND and skin.areas[index]]
    for index in sorted(curved, key=lambda index: patches[index].surface == "sphere"):
        patch = patches[index]
        ball = patch.surface == "sphere"
        own = [
            number
            for number, (origin, way) in enumerate(axes)
            if (ball or parallel(way, patch.axis)) and length(across(patch.origin - origin, way)) < NEAR
        ]
        if not own:
            way = _upward(patch.axis)
            axes.append((across(patch.origin, way), way))
        for number in own or [len(axes) - 1]:
            members[number].append(index)
    for number, (origin, way) in enumerate(axes):
        group = [patches[index] for index in members[number]]
        shaped = any(patch.surface != "cylinder" for patch in group)
        if shaped or len({round(patch.radius, 3) for patch in group if patch.full}) > 1:
            yield Round(skin, origin, way, members[number])


def _line(through: complex, way: complex, points: np.ndarray) -> Line:
    way /= abs(way)
    way = -way if (way * (0.8 - 0.6j * math.pi)).real < 0 else way
    way = complex(round(way.real), round(way.imag)) if abs(way.real * way.imag) < _SQUARE else way
    along = (points / way).real
    return Line(way, (through / way).imag, along.min(), along.max())


def _merge(curves: list[Line | Circle], curve: Line | Circle, near: float, size: float) -> int:
    """The number of `curve` among `curves`, to which it is added if it is new."""
    slack = near / size if isinstance(curve, Line) else near
    for number, other in enumerate(curves):
        if abs(other[1] - curve[1]) < near and abs(other[0] - curve[0]) < slack and type(other) is type(curve):
            if isinstance(other, Line) and isinstance(curve, Line):
                curves[number] = other._replace(low=min(other.low, curve.low), high=max(other.high, curve.high))
            return number
    curves.append(curve)
    return len(curves) - 1


def _along(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(abs(first @ second) > 1 - _SQUARE**2)


def _upward(way: np.ndarray) -> np.ndarray:
    way = unit(np.where(np.abs(way) < _SQUARE, 0, way))
    return way * np.sign(way[np.abs(way).round(6).argmax()])


def _distinct(values: np.ndarray, near: float) -> np.ndarray:
    values = np.sort(values)
    return values[np.diff(values, prepend=-np.inf) > near]


def _tidy(size: float) -> float:
    """The power of two next below `size`, so that its multiples read as round numbers."""
    return 2.0 ** math.floor(math.log2(size))
