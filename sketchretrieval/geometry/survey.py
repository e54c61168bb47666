"""Reading a site from the surfaces about an axis: those of the part that was selected, and of its neighbours."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sketchretrieval.geometry import mates
from sketchretrieval.geometry.rims import rims_of
from sketchretrieval.geometry.site import Circle, Site, Step
from sketchretrieval.geometry.turned import CLOSE, OVER, Turned, Wall, shift, tops

_TOUCH = 0.05  # Millimetres within which two parts lie on each other.


class Survey(NamedTuple):
    """A site with the surfaces that a part can come to rest on, in a frame on its origin and axis."""

    site: Site
    host: Turned
    others: Sequence[Turned] = ()  # The neighbours that are steps of it, and any washer that lies in it.
    taken: bool = False  # Another part is in the hole already.


def face(host: Turned) -> Survey:
    """`host` has its origin on the face."""
    rims = rims_of(host.mesh)
    on = rims.inner & (rims.normals[:, 2] > 0.9999) & (np.abs(rims.centres[:, 2]) < CLOSE)
    columns = rims.centres[:, :2] @ (1, 1j), rims.diameters, rims.narrowest() * rims.sunk
    circles = tuple(map(Circle, *(column[on].round(9).tolist() for column in columns)))
    return Survey(_site("face", host, circles=circles), host)


def pocket(host: Turned, sides: int, flats: float) -> Survey | None:
    """`host` has its origin on the axis of a polygon, with X toward a side. None if that is no pocket's."""
    faces, normals = host.mesh.faces, host.areas[:, 0] + 1j * host.areas[:, 1]
    facing = (host.places[faces[:, 0]] * normals.conj()).real
    on = (np.abs(facing + flats / 2 * np.abs(normals)) < CLOSE * np.abs(normals)) & (np.abs(normals) > 0)
    on &= (np.abs(host.areas[:, 2]) < 0.01 * np.abs(normals)) & (host.radii[faces].min(axis=1) < 0.72 * flats)
    if on.sum() < 8:
        return None
    heights = host.heights[faces[on]]
    low, high = heights.min(axis=1), heights.max(axis=1)
    gaps = np.maximum(low, -high).clip(0)
    low, high = (float(end) for end in (low[gaps < gaps.min() + CLOSE].min(), high[gaps < gaps.min() + CLOSE].max()))
    host = host.moved(shift(low))
    below = [wall for wall in host.walls if wall.hollow and wall.low < -CLOSE < wall.high + wall.radius]
    steps = tuple(_step(host, wall) for wall in below[:1] if 2 * wall.radius < flats)
    return Survey(
        _site("pocket", host, steps=steps, sides=sides, flats=round(flats, 4), depth=round(high - low, 4)), host
    )


def about(host: Turned, others: Sequence[Turned], radius: float, way: int) -> Survey:
    """The hole or shaft at a circle about the origin. `way` is 1 if Z is known to point out of it, and else 0."""
    wall = _nearest_wall(host, radius)
    if not way and _prefers_below(host, wall, others):
        host, others = host.moved(OVER), [other.moved(OVER) for other in others]
        wall = wall._replace(low=-wall.high, high=-wall.low)
    return _hole(host, others, wall) if wall.hollow else _shaft(host, others, wall)


def _site(kind: Any, host: Turned, **measures: Any) -> Site:
    origin, axis = (tuple(host.frame[:3, column].tolist()) for column in (3, 2))
    return Site(kind, origin, axis, **measures)


def _nearest_wall(host: Turned, radius: float) -> Wall:
    """With its chamfers and countersinks. A modelled thread has no wall, and is given that of its crests."""

    def distance(wall: Wall) -> float:
        direct = math.hypot(wall.radius - radius, max(wall.low, -wall.high, 0))
        (upper, rise), (lower, fall) = host.flare(wall.radius, wall.high), host.flare(wall.radius, wall.low, -1)
        return min(direct, math.hypot(upper - radius, wall.high + rise), math.hypot(lower - radius, wall.low - fall))

    wall = min(host.walls, key=distance, default=None)
    if wall and distance(wall) < 0.5 + 0.35 * radius:
        return wall
    near = host.radii < 1.5 * radius
    core = host.radii[near & (host.radii > 0.4 * radius)].min(initial=np.inf)
    if len(host.crossings) and np.abs(host.crossings).min() < 0.5 * radius:
        return _screw(host) or Wall(radius, 0.0, 0.0, False, 1.0)
    if core > 1.02 * radius:
        return Wall(radius, 0.0, 0.0, True, 1.0)
    crests = host.heights[np.abs(host.radii - core) < 5 * CLOSE]
    return Wall(float(core), float(crests.min()), float(crests.max()), True, 1.0)


def _screw(host: Turned) -> Wall | None:
    """Its shank, if the host is a screw on this axis."""
    row, turned, _ = mates.measure(host.mesh)
    (x, y, tip), up = turned.frame[:3, 3], turned.frame[2, 2]
    driven = row["recess"] > 0.2 or row["sides"]  # A stepped shaft has a screw's proportions too.
    if not (mates.is_screw(row) and driven) or abs(up) < 0.999 or math.hypot(x, y) > 0.1:
        return None
    low, high = sorted((float(tip), float(tip + up * row["reach"])))
    return Wall(float(row["shank"]) / 2, low, high, False, 1.0)


def _prefers_below(host: Turned, wall: Wall, others: Sequence[Turned]) -> bool:
    """Whether the lower end is the one to come from: the more open, then the uncovered, then the nearer."""

    def merit(way: int) -> tuple[float, bool, float]:
        end = wall.high if way > 0 else wall.low
        covered = any(abs((way * other.heights).min() - way * end) < wall.radius for other in others)
        return _openness(host, wall, way), not covered, -round(abs(end), 3)

    return merit(-1) > merit(1)


def _openness(host: Turned, wall: Wall, way: int) -> float:
    """0 for a closed end, 1 for a plain one, and 2 for one that opens into a counterbore or countersink."""
    end = wall.high if way > 0 else wall.low
    if not wall.hollow:
        return float(tops(host.outline * (1, way), np.array([1.04 * wall.radius]))[0] < way * end - CLOSE)
    beyond = way * (host.crossings - end)
    if ((beyond > -CLOSE) & (beyond < 1.4 * wall.radius)).any():
        return 0
    after = _next_wall(host, wall, way)
    mouth = after.radius if after else host.flare(wall.radius, end, way)[0]
    return 0.5 if mouth < wall.radius - CLOSE else 1 + (mouth > 1.4 * wall.radius)


def _next_wall(host: Turned, wall: Wall, way: int) -> Wall | None:
    """The bore that carries on from one end of `wall`, past any cone between them."""

    def gap(other: Wall) -> float:
        lower, upper = (wall, other) if way > 0 else (other, wall)
        cones = host.flare(lower.radius, lower.high)[1] + host.flare(upper.radius, upper.low, -1)[1]
        return upper.low - lower.high - cones if upper.low > lower.high - CLOSE else math.inf

    bores = [other for other in host.walls if other.hollow and other.high - other.low > CLOSE and other != wall]
    after = min(bores, key=gap, default=None)
    return after if after and gap(after) < 0.3 * max(wall.radius, after.radius) else None


def _step(turned: Turned, wall: Wall, own: bool = True) -> Step:
    mouth, rise = turned.flare(wall.radius, wall.high)
    fall = turned.flare(wall.radius, wall.low, -1)
    bottom = wall.low - fall[1] * (fall[0] < 1.4 * wall.radius or not _next_wall(turned, wall, -1))
    sink = (2 * mouth, rise / (mouth - wall.radius)) if rise else (0.0, 0.0)
    sizes = np.round([2 * wall.radius, -wall.high - rise, -bottom, *sink], 4) + 0
    return Step(*sizes.tolist())._replace(own=own)


def _chain(host: Turned, wall: Wall) -> tuple[list[Wall], list[Wall]]:
    """The ever wider bores above `wall`, from the mouth, and those below it."""
    above, below = [wall], [wall]
    while (after := _next_wall(host, above[0], 1)) and after.radius > above[0].radius - CLOSE:
        above.insert(0, after)
    while after := _next_wall(host, below[-1], -1):
        below.append(after)
    return above[:-1], below[1:]


def _hole(host: Turned, others: Sequence[Turned], wall: Wall) -> Survey:
    above, below = _chain(host, wall)
    first = [*above, wall][0]
    mouth = first.high + host.flare(first.radius, first.high)[1]
    host, others = host.moved(shift(mouth)), [other.moved(shift(mouth)) for other in others]
    steps: list[Step] = []
    for one in (*above, wall, *below):
        step = _step(host, one._replace(low=one.low - mouth, high=one.high - mouth))
        if steps and step.diameter > steps[-1].diameter - 2 * CLOSE:  # A groove, or the counterbore of the far side.
            far = step.diameter > 1.2 * steps[-1].diameter and one is (wall, *below)[-1]
            steps[-1] = steps[-1] if far else steps[-1]._replace(bottom=step.bottom)
        else:
            steps.append(step)
    chosen = min(range(len(steps)), key=lambda index: abs(steps[index].diameter - 2 * wall.radius))
    near, taken, floors = [], False, list(-host.crossings)
    for other in sorted(others, key=lambda other: -other.heights.max()):
        top, bottom, last = -other.heights.max(), -other.heights.min(), steps[-1]
        bores = [one for one in other.walls if one.hollow and -one.high > last.bottom - _TOUCH]
        seats = [index for index, step in enumerate(steps) if abs(step.top - bottom) < _TOUCH]
        if seats and other.opening() and bottom - top < other.opening():  # A washer.
            steps[seats[0]] = steps[seats[0]]._replace(top=round(float(top), 4), sink=0.0, slope=0.0)
            near.append(other)
        elif _within(other, steps):
            taken = True
        else:
            floors += list(-other.crossings)
            bore = max(bores, key=lambda one: one.high, default=None)
            clear = bore and not any(last.bottom - CLOSE < floor < -bore.high - CLOSE for floor in floors)
            if bore and clear and -bore.high < last.bottom + 2 * last.diameter:
                steps.append(_step(other, bore, own=False))
                near.append(other)
    own = next(step for step in reversed(steps) if step.own)
    room = round(float(min((floor for floor in floors if floor > own.bottom - _TOUCH), default=math.inf)), 4)
    return Survey(_site("hole", host, steps=tuple(steps), chosen=chosen, room=room), host, near, taken)


def _within(other: Turned, steps: Sequence[Step]) -> bool:
    """Whether a neighbour has material in the hole itself."""
    (r0, z0), (r1, z1) = other.outline.transpose(1, 2, 0)
    top, bottom = -np.maximum(z0, z1), -np.minimum(z0, z1)
    inside = (
        (r0 < 0.51 * step.diameter + 0.18 * step.diameter * (r1 - r0 < CLOSE), step) for step in steps if step.own
    )
    return any((near & (top < step.bottom - _TOUCH) & (bottom > step.top + _TOUCH)).any() for near, step in inside)


def _shaft(host: Turned, others: Sequence[Turned], wall: Wall) -> Survey:
    """It runs on past grooves, to its shoulder."""
    wide = host.heights[host.radii > 1.04 * wall.radius]
    floor, ceiling = (
        wide[wide < wall.high - CLOSE].max(initial=-np.inf),
        wide[wide > wall.high - CLOSE].min(initial=np.inf),
    )
    same = [one for one in host.walls if not one.hollow and abs(one.radius - wall.radius) < CLOSE]
    same = [wall, *(one for one in same if one.low > floor - CLOSE and one.high < ceiling + CLOSE)]
    end, low = max(one.high for one in same), min(one.low for one in same)
    low = floor if floor > low - wall.radius and floor < end else low
    host, others = host.moved(shift(end)), [other.moved(shift(end)) for other in others]
    steps, near = [Step(round(2 * wall.radius, 4), 0.0, round(float(end - low), 4))], []
    for other in others:
        bores = [one for one in other.walls if one.hollow and low - end + CLOSE < one.high < -CLOSE]
        if bores and not (other.crossings > low - end).any():
            steps.append(_step(other, max(bores, key=lambda one: one.high), own=False))
            near.append(other)
    return Survey(_site("shaft", host, steps=tuple(steps), threaded=bool(_screw(host))), host, near)
