"""Generated free-form shapes: swept bodies with limbs, fins, wheels and branches. X is forward and Z is up."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from sketchretrieval.parts import Mesh
from training import machined
from training.dice import Dice
from training.profiles import disc, figure, holes, polygon, rounded

X, Y, Z = np.eye(3)


def join(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(faces))


def from_solid(solid: machined.Manifold) -> Mesh:
    mesh = solid.to_mesh()
    return Mesh(np.array(mesh.vert_properties[:, :3], float), np.array(mesh.tri_verts, np.int64))


def sweep(
    knots: list[np.ndarray], radii: list[float], flat: float = 1.0, across: np.ndarray = Y, rings: int = 12
) -> Mesh:
    """A smooth tube with round ends through `knots`, squashed by `flat` along `across`."""
    t = (1 - np.cos(np.linspace(0, np.pi, rings))) / 2 if rings < 30 else np.linspace(0, 1, rings)
    path = PchipInterpolator(np.linspace(0, 1, len(knots)), np.array(knots))(t)
    radius = PchipInterpolator(np.linspace(0, 1, len(radii)), radii)(t)
    run = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])
    cap = np.minimum(np.minimum(run, run[-1] - run) / np.minimum(radius + 1e-9, run[-1] / 2 + 1e-9), 1)
    radius = radius * np.sqrt(1 - (1 - cap) ** 2)
    ahead = np.gradient(path, axis=0)
    side = np.cross(ahead, across + 1e-3)
    side /= np.linalg.norm(side, axis=1, keepdims=True) + 1e-12
    other = np.cross(side, ahead)
    other /= np.linalg.norm(other, axis=1, keepdims=True) + 1e-12
    angle = np.arange(14)[:, None] * np.pi / 7
    points = path[:, None] + radius[:, None, None] * (
        np.cos(angle) * side[:, None] + flat * np.sin(angle) * other[:, None]
    )
    here = np.arange(14 * rings).reshape(rings, 14)
    beside = np.roll(here, 1, axis=1)
    faces = np.stack([here[:-1], beside[:-1], here[1:], beside[:-1], beside[1:], here[1:]], axis=-1)
    return Mesh(points.reshape(-1, 3), faces.reshape(-1, 3))


def _heading(pitch: float, yaw: float = 0.0) -> np.ndarray:
    return np.array([np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)])


def _ball(centre: np.ndarray, radius: float, long: float = 1.0, along: np.ndarray = X) -> Mesh:
    return sweep([centre - along * radius * long, centre + along * radius * long], [radius, radius])


def _paired(mesh: Mesh) -> list[Mesh]:
    return [mesh, Mesh(mesh.vertices * (1, -1, 1), mesh.faces)]


def _limb(dice: Dice, root: np.ndarray, way: np.ndarray, length: float, radius: float, bend: float) -> Mesh:
    kink = np.array([dice.between(-1, 1), 0, dice.between(-1, 1)]) * bend
    knee = root + length / 2 * (way + kink * 0.5)
    return sweep(
        [root, knee, knee + length / 2 * (way - kink)], [radius * dice.size(1, 2), radius, radius * dice.size(0.5, 1.2)]
    )


def _fin(dice: Dice, root: np.ndarray, way: np.ndarray, length: float, across: np.ndarray) -> Mesh:
    chord = length * dice.size(0.15, 0.5)
    widths = dice.pick([[1, 0.6, 0.05], [1, 0.8, 0.5], [0.3, 1.1, 1.2], [0.4, 1, 0.1]])
    swept = -X * length * dice.between(0, 0.35)
    return sweep(
        [root, root + way * length / 2, root + way * length + swept], [chord * w for w in widths], 0.08, across
    )


def walker(dice: Dice) -> Mesh:
    """A trunk on pairs of legs, with a neck, a head and a tail."""
    pairs, girth = dice.pick([1, 1, 2, 2, 2, 3, 4]), dice.size(0.14, 0.34)
    spine = _heading(dice.pick([0.1, 0.5, 1.5]) if pairs == 1 else dice.between(-0.1, 0.2)) / 2
    parts = [sweep([-spine, spine], [girth * dice.size(0.6, 1.1), girth, girth * dice.size(0.7, 1.1)])]
    if pairs > 2 or dice.chance(0.1):
        parts = [_ball(spine * t, dice.size(0.12, 0.26), 1.3, 2 * spine) for t in (-1.1, 0, 0.7)]
    neck = _heading(dice.between(0.2, 1.5) if pairs < 3 else 0.1) * dice.size(0.12, 0.7)
    head, skull = spine * 0.8 + neck, dice.size(0.1, 0.22) * (1 + dice.slip)
    snout = _heading(dice.between(-0.8, 0.1)) * skull * dice.size(1.1, 2.6)
    parts += [_limb(dice, spine * 0.6, neck + spine * 0.2, 1, dice.size(0.06, 0.12), 0.05), _ball(head, skull)]
    parts.append(sweep([head, head + snout], [skull * 0.8, skull * dice.size(0.1, 0.6)]))
    length, radius = dice.size(0.25, 0.85), dice.girth(0.015, 0.08 if pairs < 3 else 0.03)
    for i, t in enumerate(np.linspace(-0.7, 0.65, pairs) if pairs > 1 else [-0.4]):
        way = -Z + Y * dice.between(0, 0.15) if pairs < 3 else _heading(-0.6, np.pi * (0.8 - 0.6 * i / (pairs - 1)))
        leg = _limb(dice, spine * t + Y * girth * 0.5, way, length + girth * 0.5, radius, 0.2 if pairs < 3 else 0.5)
        left, right = _paired(leg)
        stride = dice.between(-0.25, 0.25) + dice.slip * 0.6
        parts += [left, Mesh(right.vertices + X * stride * 0.5, right.faces)]
    if dice.chance(0.65):
        ear = _heading(dice.between(0.6, 2), 0.6)
        parts += _paired(
            _limb(dice, head + Y * skull / 2, ear, skull + dice.size(0.06, 0.45), dice.girth(0.01, 0.06), 0.3)
        )
    if dice.chance(0.7):
        parts.append(
            _limb(dice, -spine * 0.85, -_heading(dice.between(-1, 1)), dice.size(0.2, 0.8), dice.girth(0.015, 0.1), 0.4)
        )
    if dice.chance(0.3):
        parts += _paired(_fin(dice, spine * 0.4, _heading(dice.between(0, 1.3), 1.7), dice.size(0.5, 1.2), Z - Y * 0.5))
    elif spine[2] > 0.4:
        parts += _paired(_limb(dice, spine * 0.7, _heading(dice.between(-1.3, 0.2), 1.5), 0.9, radius, 0.2))
    return join(parts)


def finned(dice: Dice) -> Mesh:
    """A streamlined hull with fins, wings or a rotor."""
    girth, arch = dice.size(0.07, 0.45), dice.pick([0, 0, dice.between(-0.1, 0.4)]) + dice.between(-0.1, 0.1)
    tail, rotor = -X - Z * arch, dice.chance(0.2)
    radii = (
        [0.25, 0.25, 0.3, 1, 0.9]
        if rotor
        else [dice.size(0.1, 0.6), dice.size(0.5, 1), 1, dice.size(0.8, 1.1), dice.size(0.15, 0.7)]
    )
    parts = [
        sweep(
            [tail, 0 * X, X - Z * arch * 0.6],
            [max(girth, 0.25 * rotor) * r for r in radii],
            dice.size(0.5, 1),
            rings=18,
        )
    ]
    length = dice.size(0.25, 0.6)
    for way in dice.pick([[Z], [Z, -Z], [Z, -Z], [Y, -Y], [Z, Y, -Y]]):
        parts.append(_fin(dice, tail * 0.9, way - X * dice.between(0.2, 0.9), length, np.cross(way, X)))
    if rotor:
        mast, blades, span = X * 0.45 + Z * 0.55, dice.whole(2, 5), dice.size(0.7, 1.2)
        parts.append(sweep([mast * (1, 0, 0), mast], [0.03, 0.03]))
        for angle in np.arange(blades) * 2 * np.pi / blades + dice.between(0, 1):
            parts.append(
                sweep(
                    [mast, mast + (_heading(0, angle) + Z * dice.slip * np.sin(angle)) * span],
                    [0.04, 0.06],
                    0.3 + dice.slip,
                    Z,
                )
            )
        return join(parts + _paired(sweep([Y * 0.2 - Z * 0.45, X * 0.9 + Y * 0.2 - Z * 0.45], [0.02, 0.02])))
    for way in dice.pick([[], [Z], [Z], [Z, -Z]]):
        parts.append(_fin(dice, X * dice.between(-0.3, 0.3), way, girth + dice.size(0.12, 0.45), Y))
    span, droop = dice.size(0.3, 1.6), dice.between(-0.2, 0.2)
    for x in dice.pick([[0.2], [0.35], [0.3, -0.15]]):
        parts += _paired(_fin(dice, X * x, _heading(droop - (span < 0.6) * 0.8, 1.9 - 1.5 * x), span + girth, Z))
    return join(parts)


def winged(dice: Dice) -> Mesh:
    """Lobes on either side of a thin body."""
    parts = [sweep([-X * dice.size(0.3, 0.6), X * 0.4], [dice.girth(0.04, 0.14)] * 2)]
    for yaw in dice.pick([[1.0, 2.2], [1.1, 2.0], [1.4]]):
        tip, chord = (
            _heading(dice.between(0, 0.4), yaw + dice.between(-0.2, 0.2)) * dice.size(0.6, 1.1),
            dice.size(0.18, 0.42),
        )
        parts += _paired(sweep([0 * X, tip], [chord * 0.3, chord * 0.8, chord * dice.size(0.6, 1.2)], 0.03, Z))
    return join(parts + _paired(_limb(dice, X * 0.35, _heading(0.2, 0.4), dice.size(0.15, 0.5), 0.006, 0.2)))


def branched(dice: Dice) -> Mesh:
    """A stem under a crown of branches, blades or lumps."""
    height, kind, count = dice.size(0.4, 1.8), dice.whole(0, 4), dice.whole(4, 12)
    top, stem = Z * height + X * dice.between(-0.15, 0.15), dice.girth(0.015, 0.14)
    parts = [sweep([0 * Z, Z * height / 2, top], [stem * 1.4, stem, stem * 0.8])]
    reach, lump, rise = dice.size(0.3, 0.9), dice.size(0.2, 0.6), dice.between(-0.2, 1)
    for i in range(count):
        way = _heading(rise + dice.between(-0.6, 0.6), 2.4 * i) * reach
        if kind < 2:
            parts.append(_ball(top + way * 0.7, reach * lump * (1 + dice.slip)))
        if kind in (1, 2):
            parts.append(_limb(dice, top * dice.between(0.6, 1), way, 1.2, stem * 0.4, 0.25))
        if kind == 3:
            parts.append(
                sweep([top, top + way * 0.7, top + way * 1.3 - Z * lump * reach], [0.03, lump * 0.25, 0.02], 0.3, Z)
            )
        if kind == 4:
            petal = _heading(2 * np.pi * i / count) * reach * 0.7
            parts.append(sweep([top, top + petal], [0.02, lump * 0.3, lump * 0.25], 0.15, Y))
    if dice.chance(0.3):
        parts.append(from_solid(machined.Manifold.cylinder(dice.size(0.2, 0.6), 0.2, dice.size(0.2, 0.4), 24)))
    return join(parts)


def lathed(dice: Dice) -> Mesh:
    """A smooth body of revolution, or a flat paddle of that outline, with handles or posts."""
    count, girth = dice.whole(3, 7), dice.size(0.1, 0.5)
    radii = [girth * dice.pick([1, 1, 0.12, 0.3, dice.size(0.3, 1)]) * dice.size(0.9, 1.1) for _ in range(count)]
    heights = np.cumsum([dice.size(0.3, 1) for _ in range(count)])
    if dice.chance(0.3):
        radii, heights = radii + radii[-2::-1], np.concatenate([heights, 2 * heights[-1] - heights[-2::-1]])
    z = np.linspace(0, 1, 28)
    side = PchipInterpolator((heights - heights[0]) / (heights[-1] - heights[0]), radii)(z)
    half = polygon([(0, 0), *zip(side, z, strict=True), (0, 1)])
    if dice.chance(0.25):
        blade = half + half.mirror((1, 0)) - holes(dice, girth, 0.4).translate((0, 0.3))
        handle = sweep([Z * 0.8, Z * (1 + dice.size(0.3, 1.8))], [dice.girth(0.02, 0.07)] * 2 + [dice.size(0.04, 0.1)])
        return join([from_solid(machined.slab(blade, 0, dice.size(0.02, 0.2)).rotate((90, 0, 0))), handle])
    parts = [from_solid(half.revolve(24))]
    if dice.chance(0.2):
        parts.append(
            sweep([X * side[7] + Z * 0.25, X * (girth + 0.25) + Z * 0.5, X * side[21] + Z * 0.8], [0.03, 0.03])
        )
    if dice.chance(0.2):
        parts += [from_solid(machined.slab(disc(girth * 1.3, 24), end, end + 0.06)) for end in (-0.06, 1)]
        parts += [sweep([X * x * girth, X * x * girth + Z], [0.015, 0.015]) for x in (-1.15, 1.15)]
    return join(parts)


def coiled(dice: Dice) -> Mesh:
    """Bent rod: hooks, elbows, meanders, rings and springs."""
    radius = dice.size(0.02, 0.16)
    if dice.chance(0.3):
        turns, pitch = dice.pick([1.03, dice.repeats(3, 9)]), dice.size(0.2, 0.6)
        angles = np.linspace(0, 2 * np.pi * turns, int(12 * turns))
        knots = [_heading(0, a) * 0.5 + Z * a / 6.28 * pitch * (turns > 2) for a in angles]
        return sweep(knots, [radius * 0.6] * 2, across=Z, rings=int(30 * turns))
    knots, heading, sway = [0 * X], 0.0, dice.size(0.4, 1.6)
    for _ in range(dice.whole(2, 7)):
        heading += dice.pick([-1, 1]) * sway * dice.between(0.4, 1.2)
        for _ in range(2):
            knots.append(knots[-1] + _heading(heading) * dice.size(0.15, 0.35))
    return sweep(knots, dice.pick([[radius] * 2, [0.01, *[radius] * 5, radius * 1.4]]), rings=40)


def wheeled(dice: Dice) -> Mesh:
    """A stepped body or a tubular frame on wheels."""
    if dice.chance(0.3):
        radius, tube = dice.size(0.25, 0.4), dice.girth(0.012, 0.07)
        hubs = [X * -0.55, X * 0.55]
        seat, steer, crank = (X * dice.between(-0.3, -0.1) + Z * 0.55, X * 0.38 + Z * dice.size(0.5, 0.7), -X * 0.08)
        bars = [
            (hubs[0], seat),
            (seat, steer),
            (steer + Z * 0.15, hubs[1]),
            (crank, steer),
            (crank, seat),
            (crank, hubs[0]),
        ]
        bars += [
            (seat + Z * 0.08 - X * 0.1, seat + Z * 0.08 + X * 0.1),
            (steer + Z * 0.15 - Y * 0.2, steer + Z * 0.15 + Y * 0.2 - X * 0.1),
        ]
        parts = [sweep(list(bar), [tube, tube], rings=6) for bar in bars if dice.recalled()]
        spokes, tyre = dice.repeats(0, 10) * dice.recalled(), dice.girth(0.015, 0.07)
        for hub in hubs:
            parts.append(sweep([hub + _heading(a) * radius for a in np.linspace(0, 6.5, 24)], [tyre, tyre], rings=30))
            parts += [
                sweep([hub, hub + _heading(6.28 * i / spokes) * radius], [0.003] * 2, rings=4) for i in range(spokes)
            ]
        return join(parts)
    xs = np.cumsum([dice.size(0.2, 0.9) for _ in range(dice.whole(2, 4))])
    xs, slope = np.concatenate([[0], xs / xs[-1] * 2]) - 1, dice.size(0.01, 0.2)
    roof = [
        (x + s * slope, h)
        for i in range(len(xs) - 1)
        for h in [dice.size(0.25, 0.8)]
        for x, s in ((xs[i], 1), (xs[i + 1], -1))
    ]
    side, width = rounded(polygon([(1, 0), *roof[::-1], (-1, 0)][::-1]), dice.size(0.01, 0.1)), dice.size(0.25, 0.45)
    body = machined.slab(side, -width, width) - machined.slab(
        holes(dice, 1.2, 0.3).offset(0.05).translate((0, 0.4)), width * 0.9, 1
    )
    radius = dice.size(0.12, 0.24)
    for x in dice.pick([[-0.6, 0.6], [-0.6, 0.6], [-0.7, -0.3, 0.65], []]):
        body += machined.slab(
            (disc(radius) - disc(radius / 2)).translate((x, -dice.slip * radius * 2)), -width - 0.03, width + 0.03
        )
    return from_solid(body.rotate((90, 0, 0)))


def lumped(dice: Dice) -> Mesh:
    """Any few primitives stuck together."""
    parts, anchor = [], 0 * X
    for _ in range(dice.whole(2, 6)):
        way = dice.pick([Z, Z, X, -X, _heading(dice.between(-1.5, 1.5))]) * dice.size(0.25, 1.2)
        radius, kind = dice.size(0.1, 0.5), dice.whole(0, 7)
        if kind == 0:
            parts.append(_ball(anchor + way * 0.5, radius * 1.2))
        elif kind == 1:
            parts.append(
                from_solid(machined.box((2 * radius, dice.size(0.05, 0.8), dice.size(0.1, 1)), tuple(anchor + way / 2)))
            )
        elif kind == 2:
            parts.append(
                sweep([anchor, anchor + way], dice.pick([[radius, 0.01], [0.01, radius]]), dice.pick([1, 0.1]))
            )
        elif kind > 5:
            sheet = from_solid(machined.slab(figure(dice, 2.5 * radius), 0, dice.size(0.02, 0.5)).rotate((90, 0, 0)))
            parts.append(Mesh(sheet.vertices + anchor + way / 2, sheet.faces))
        elif kind == 3:
            count, girth = dice.whole(2, 5), dice.girth(0.02, 0.1)
            parts += [
                _limb(dice, anchor + X * t * radius, way + X * t * 0.3, 1, girth, 0.1)
                for t in np.linspace(-1, 1, count)
            ]
        else:
            parts.append(_limb(dice, anchor, way, 1, dice.girth(0.02, 0.25), dice.pick([0, 0.3])))
        anchor = anchor + way * dice.pick([0, 0.5, 0.9, 0.9])
    return join(parts)


def railed(dice: Dice) -> Mesh:
    """Two rails, straight or arched, with rungs or braces between them."""
    gap, arch, radius = dice.size(0.15, 0.6), dice.pick([0, 0, dice.between(-0.3, 0.6)]), dice.girth(0.01, 0.05)
    places = np.linspace(-1, 1, dice.repeats(4, 11) + 2)
    lower = [X * x for x in places]
    upper = [X * x + Z * (gap + arch * (0.7 - x * x)) for x in places]
    parts = [sweep(rail, [radius, radius]) for rail in (lower, upper)]
    for brace in dice.pick([[0], [0], [0, 1]]):
        parts += [sweep([lower[i], upper[i + brace]], [radius * 0.8] * 2, rings=6) for i in range(1, len(places) - 1)]
    frame = join(parts)
    return join(_paired(Mesh(frame.vertices + Y * gap / 2, frame.faces))) if dice.chance(0.4) else frame


def built(dice: Dice) -> Mesh:
    """A machined shape, to be drawn as loosely as a free-form one."""
    return from_solid(dice.pick([machined.carcass] * 3 + [machined.block])(dice))


MAKERS = (
    winged,
    branched,
    coiled,
    wheeled,
    railed,
    *(walker, finned, lathed, lumped, built) * 2,
    walker,
    lumped,
    built,
)
