"""Choosing what can be changed in a rebuilt part, and the frame in which its Body stands.

An overall size stretches the part where its section is constant, so that whatever is near an end stays near it.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sketchretrieval.cad.aliases import Shape
from sketchretrieval.cad.measure.solids import patches
from sketchretrieval.cad.pieces import corners_of, transformed
from sketchretrieval.cad.rebuild.constraints import circumcircle
from sketchretrieval.cad.rebuild.repeats import marks
from sketchretrieval.cad.rebuild.sizes import Sizes, Stretch
from sketchretrieval.cad.rebuild.skin import Skin
from sketchretrieval.cad.rebuild.steps import Blend, Holes, Prism, Ring, Row, Sketched, Step, frame_at
from sketchretrieval.geometry.solid import NEAR, TILT, Patch, across, cross, frame, length, parallel, unit

_MOST = 3  # Dimensions of one kind, such as the diameters of holes.
_LEAST = 0.03  # Of a size: in a narrower gap there is no room to change it.


def body_frame(shape: Shape) -> np.ndarray:
    """Square to the main faces. The origin is on the main axis or the planes of symmetry, and else at a corner."""
    faces, found = shape.Faces, patches(shape, ("plane", "cylinder", "cone", "torus"))
    if not found:
        return np.eye(4)
    ways, areas = np.array([p.axis for p in found]), np.array([sum(faces[f].Area for f in p.faces) for p in found])
    flat = np.array([patch.surface == "plane" for patch in found])
    cosines = np.abs(ways @ ways.T)
    # Most faces should be square or parallel to the first axis. Of equals, it is the one across the largest flats.
    votes = ((cosines > 1 - 1e-9) * np.where(flat, 1.01, 1) + (cosines < 1e-6) * flat) @ areas
    z, axes = ways[votes.argmax()], np.eye(3)
    beside = (cosines > 1 - 1e-9) @ areas * (np.abs(ways @ z) < 1e-6)
    square = np.abs(ways).max(axis=1) > 1 - 1e-12
    if not square[votes.argmax()] or beside[square].sum() < beside.sum() / 5:
        z = z * np.sign(z[np.abs(z).argmax()])
        x = unit(across(ways[beside.argmax()], z)) if beside.any() else frame(z)[0]
        axes = np.array([x, cross(z, x), z])
    low, high = corners_of(transformed(shape, frame_at(np.zeros(3), axes.T)).optimalBoundingBox(False, False))
    middle, main = (low + high) / 2, np.abs(axes @ z).argmax()
    origin = np.where(np.abs(axes @ np.array(shape.CenterOfMass) - middle) < NEAR, middle, low)
    origin[main] = low[main]
    rounds = [patch for patch in found if patch.surface != "plane" and patch.sweep > 2.5]
    shares = [
        sum(area for other, area in zip(found, areas, strict=True) if other.sweep and patch.coaxial(other))
        for patch in rounds[:40]
    ]
    for patch, share in sorted(zip(rounds, shares, strict=False), key=lambda pair: pair[1]):
        place, sideways = axes @ patch.origin, np.abs(axes @ patch.axis) < TILT
        main_axis = sideways.sum() == 2 and share == max(shares) and share > areas.sum() / 8
        chosen = sideways & (main_axis | (np.abs(place - middle) < NEAR))
        origin[chosen] = place[chosen]
    return frame_at(origin.round(9) @ axes, axes)


def dimensioned(shape: Shape, skin: Skin, steps: Sequence[Step]) -> Sizes:
    """The overall sizes of `shape`, which `steps` make, the most useful first."""
    sketched = [step for step in steps if isinstance(step, Sketched)]
    box = corners_of(shape.optimalBoundingBox(False, False)).round(7)
    extents = box[1] - box[0]
    for axis in (2, 1, 0):
        if radial := list(_radial(skin, sketched, axis, extents)):
            name = "Length" if extents[axis] > radial[0].value else "Height"
            along = _linear(name, skin, sketched, axis, box, False)
            both = [radial[0], *along] if name == "Height" else [*along, radial[0]]
            return Sizes((*both, *radial[1:]))
    order = np.argsort(-extents, kind="stable").tolist()
    names = ("Length", "Width", "Thickness" if extents[order[2]] < extents[order[1]] / 4 else "Height")
    found: dict[str, list[Stretch]] = {name: [] for name in names}
    for slanted in (False, True):
        for name, axis in zip(names, order, strict=True):
            if not found[name] and not (slanted and sum(map(len, found.values())) > 1 and name != "Length"):
                found[name] = _linear(name, skin, sketched, axis, box, slanted)
    return Sizes(tuple(stretch for name in names for stretch in found[name]))


def drive(steps: Sequence[Step], sizes: Sizes) -> dict[str, float]:
    """All the dimensions of a part. Those that are not overall `sizes` are entered in the steps that they drive."""
    values = {stretch.name: stretch.value for stretch in sizes.stretches}
    kinds: dict[str, list[tuple[Step, str, float]]] = {
        name: [] for name in ("HoleDiameter", "Depth", "PadLength", "FilletRadius", "ChamferSize")
    }
    for step in steps:
        if isinstance(step, Holes):
            kinds["HoleDiameter"].append((step, "Diameter", step.diameter))
        elif isinstance(step, Blend):
            name, setting = ("FilletRadius", "Radius") if step.kind == "Fillet" else ("ChamferSize", "Size")
            kinds[name].append((step, setting, step.size))
        elif isinstance(step, Prism) and not step.through and len(sizes.stretches) < 2:
            start, end = (sizes.point(point) for point in marks(step)[:2])
            if np.array_equal(start[:, 1:], end[:, 1:]):
                kinds["PadLength" if step.adds else "Depth"].append((step, "Length", abs(step.length)))
    for kind, members in kinds.items():
        distinct = list(dict.fromkeys(round(float(value), 7) for _, _, value in members))[:_MOST]
        for step, setting, value in members:
            if (value := round(float(value), 7)) in distinct:
                name = kind + (str(distinct.index(value) + 1) if len(distinct) > 1 else "")
                values[name], step.driven = value, {setting: name}
    return values


def _linear(name: str, skin: Skin, steps: list[Sketched], axis: int, box: np.ndarray, slanted: bool) -> list[Stretch]:
    """With `slanted`, the stretch may cross sloping planes, and changes their slope."""
    way, (low, high) = np.eye(3)[axis], box[:, axis]
    taken = [(low, low), (high, high)]
    for patch, triangles in zip(skin.solid.patches, skin.triangles, strict=True):
        heights = triangles[..., axis]
        if patch.surface == "plane" and abs(patch.axis @ way) > TILT and slanted:
            taken += [(height, height) for height in heights.flat]
        elif heights.size and not (abs(patch.axis @ way) < TILT if patch.surface == "plane" else _tube(patch, way)):
            taken.append((heights.min(), heights.max()))
    for step in steps:
        points = marks(step)
        if isinstance(step.repeat, Ring) and step.repeat.axis != axis:
            reach = np.linalg.norm(np.delete(points, step.repeat.axis, axis=1), axis=1).max()
            taken.append((-reach, reach))
        if isinstance(step.repeat, Row) and step.repeat.axis == axis:
            taken.append((points[:, axis].min(), points[:, axis].max()))
            taken.append((taken[-1][0] + step.repeat.length, taken[-1][1] + step.repeat.length))
        taken += [(height, height) for height in points[:, axis]]
        for loop in filter(circumcircle, step.loops):  # A regular polygon stays one.
            corners = [step.placed(side.start)[axis] for side in loop]
            taken.append((min(corners), max(corners)))
    middle, size = (low + high) / 2, round(float(high - low), 7)
    centred = any(abs(first + last - 2 * middle) < 2 * skin.sag and last - first < 0.99 * size for first, last in taken)
    if centred or abs(middle) < NEAR:
        taken += [(2 * middle - last, 2 * middle - first) for first, last in taken]
    gaps = [(first, last) for first, last in _gaps(taken) if low - NEAR < first and last < high + NEAR]
    twice = [(centred or abs(middle) < NEAR) and not first < middle < last for first, last in gaps]
    widths = [(last - first) * (1 + both) for (first, last), both in zip(gaps, twice, strict=True)]
    if max(widths, default=0) < _LEAST * size:
        return []
    # Stretching the margin would leave the outermost holes behind.
    margins = [
        min(first - low, high - last) < 0.03 * size and width < size / 2
        for (first, last), width in zip(gaps, widths, strict=True)
    ]
    best = np.argmax(
        [width / (1 + 2 * margin) * (width >= _LEAST * size) for width, margin in zip(widths, margins, strict=True)]
    )
    cut = float(np.mean(gaps[best]))
    if abs(middle) < NEAR and not twice[best]:
        return [Stretch(name, size, axis, (-NEAR, NEAR), (-0.5, 0.0, 0.5))]
    cuts, rates = (tuple(sorted((cut, 2 * middle - cut))), (0.0, 0.5, 1.0)) if twice[best] else ((cut,), (0.0, 1.0))
    still = Stretch(name, size, axis, cuts, rates).rate(0)
    return [Stretch(name, size, axis, cuts, tuple(rate - still for rate in rates))]


def _radial(skin: Skin, steps: list[Sketched], axis: int, extents: np.ndarray) -> Iterator[Stretch]:
    """The outside diameter of a part that is round about `axis`, and then its bore."""
    way, taken, others = np.eye(3)[axis], [], [0.0]
    radii: dict[bool, list[float]] = {False: [], True: []}
    for patch, triangles, points in zip(skin.solid.patches, skin.triangles, skin.solid.points, strict=True):
        reach = np.linalg.norm(across(points, way), axis=1)
        if patch.surface == "plane" and parallel(patch.axis, way):
            continue
        if patch.surface == "plane" or not parallel(patch.axis, way) or length(across(patch.origin, way)) > NEAR:
            reach = np.r_[reach, np.linalg.norm(across(triangles, way), axis=2).ravel()]
            others += [reach.min(), reach.max()]
        elif patch.surface == "cylinder":
            radii[patch.hollow].append(patch.radius)
        taken.append((reach.min(), reach.max()))
    outer, gaps = max(radii[False], default=0), _gaps([(0, 0), *taken])
    if not outer or abs(2 * outer - np.delete(extents, axis).max()) > NEAR or not gaps:
        return
    cut = next((sum(gap) / 2 for gap in gaps[::-1] if gap[1] - gap[0] > _LEAST * outer), 0)
    if cut < max(others) or not cut:
        return
    yield Stretch("Diameter", round(2 * outer, 7), axis, (cut,), (0.0, 0.5), True)
    inner = min(radii[True], default=math.inf)
    drilled = any(isinstance(step, Holes) and abs(step.diameter - 2 * inner) < NEAR for step in steps)
    stop = next((sum(gap) / 2 for gap in gaps if gap[0] > inner - NEAR), math.inf)
    if not drilled and stop <= min([cut, *others[1:]]):
        yield Stretch("Bore", round(2 * inner, 7), axis, (inner - NEAR, stop), (0.0, 0.5, 0.0), True)


def _tube(patch: Patch, way: np.ndarray) -> bool:
    return patch.surface == "cylinder" and parallel(patch.axis, way)


def _gaps(taken: list[tuple[float, float]]) -> list[tuple[float, float]]:
    firsts, lasts = np.array(sorted(taken)).T
    pairs = zip(np.maximum.accumulate(lasts).tolist(), firsts[1:].tolist(), strict=False)
    return [(first, last) for first, last in pairs if last - first > 10 * NEAR]
