"""Generated parts that a workshop could make: turned, extruded, bent, patterned, filleted and built up."""

from itertools import product

import numpy as np
from manifold3d import CrossSection, Manifold

from training.dice import Dice
from training.profiles import around, band, bore, disc, figure, holes, outline, polygon, rectangle, rounded, toothed

_FACES = ((0, 0, 0), (90, 0, 0), (90, 0, 90))


def slab(profile: CrossSection, low: float, high: float) -> Manifold:
    return profile.extrude(abs(high - low)).translate((0, 0, min(low, high)))


def box(sides: tuple[float, float, float], centre: tuple[float, float, float] = (0, 0, 0)) -> Manifold:
    return Manifold.cube(sides, True).translate(centre)


def turned(dice: Dice) -> Manifold:
    length, steps = dice.size(0.15, 9), dice.whole(1, 5)
    spans = np.array([dice.size(0.15, 1) for _ in range(steps)])
    headed = dice.chance(0.35) and steps > 1
    radii = [1.0] + [dice.size(0.4, 0.65 if headed else 1.3) for _ in range(steps - 1)]
    if headed:
        spans[0] = dice.size(0.5, 1.3) / max(length, 2) * spans.sum()
    part, z = Manifold(), 0.0
    for radius, span in zip(radii, spans * length / spans.sum(), strict=True):
        kind, taper, ribs = dice.whole(0, 13), dice.size(0.3, 1.5), dice.repeats(4, 16)
        t = np.linspace(0, 1, 2 * ribs + 1 if kind == 0 else 9 if kind < 4 else 2)
        side = (
            1 - 0.14 * (np.arange(len(t)) % 2),
            np.sqrt(1.01 - (1 - t) ** 2),
            1 + (taper - 1) * np.sin(np.pi * t) * 0.6,
            1 + (taper - 1) * t**2,
            1 + (taper - 1) * t,
            1 + (taper - 1) * (1 - t),
            np.ones_like(t),
        )[min(kind, 6)]
        section = polygon([(0, z), *zip(radius * side, z + t * span, strict=True), (0, z + span)])
        if dice.chance(0.2) and dice.recalled():
            section = rounded(section + section.mirror((1, 0)), 0.2 * min(radius, span))
        part += section.revolve({6: 6, 7: 6, 8: dice.pick([4, 6, 32, 32])}.get(kind, 32))
        z += span
    if dice.chance(0.65):
        part -= slab(bore(dice, min(radii) * min(0.92, dice.size(0.3, 0.95))), -1, z + 1)
    if dice.chance(0.4):
        part -= slab(bore(dice, min(0.92, dice.size(0.35, 0.95))), -1, min(z * 0.8, dice.size(0.1, 0.8)))
    if dice.chance(0.2):
        part -= slab(around(disc(dice.size(0.05, 0.12), 14).translate((0.8, 0)), dice.repeats(2, 8)), -1, z * 0.5)
    if dice.chance(0.25):
        part -= (
            slab(figure(dice, dice.size(0.25, 0.8)), 0.1, 3)
            .rotate((90, 0, 0))
            .translate((0, 0, z * dice.between(0.2, 0.8)))
        )
    if dice.chance(0.15):
        part -= box((dice.size(0.1, 1), 2, 2 * z), (0, dice.between(1, 1.8), z * dice.pick([0.5, 1.5])))
    if dice.chance(0.15):
        part += _pierced(dice, outline(dice, 0.8), 0.8).scale((3, 3)).extrude(dice.size(0.15, 0.6))
    return part


def plate(dice: Dice) -> Manifold:
    height, thickness = dice.size(0.15, 1), dice.size(0.015, 0.5)
    shape = outline(dice, height)
    part = slab(shape, 0, thickness)
    if dice.chance(0.2):
        wall = dice.size(0.02, 0.1) * height**0.5
        part = slab(shape, 0, 2 * thickness) - slab(shape.offset(-wall), wall * dice.pick([1, 1, -1]), 3)
    for _ in range(dice.pick([0, 0, 1, 1, 2])):
        boss, top = holes(dice, 1, height), thickness + dice.size(0.03, 0.4)
        part += slab(boss.offset(0.03 * height), 0, top)
        if dice.chance(0.6):
            part -= slab(boss.offset(-0.02 * height), -1, 3)
    return part - slab(shape - _pierced(dice, shape, height), -1, 3) if dice.chance(0.85) else part


def wheel(dice: Dice) -> Manifold:
    thickness, hub = dice.size(0.08, 1.2), dice.size(0.2, 0.75)
    part = slab(toothed(dice) if dice.chance(0.6) else disc(1, 40), 0, thickness)
    if dice.chance(0.2):
        part += slab(disc(1.15, 40), -0.08, 0) + slab(disc(1.15, 40), thickness, thickness + 0.08)
    if dice.chance(0.45):
        spokes = around(rectangle(1, dice.size(0.05, 0.3)).translate((0.5, 0)), dice.repeats(3, 9))
        windows = around(disc(dice.size(0.08, 0.18)).translate((0.55, 0)), dice.repeats(3, 8))
        part -= slab(dice.pick([disc(0.78) - spokes - disc(0.25), windows]), -1, 3)
        hub *= 0.5
    if dice.chance(0.25):
        part -= slab(disc(0.8), thickness * 0.6, 3)
    part += slab(disc(hub), 0, thickness + dice.pick([0, dice.size(0.1, 1)]))
    return part - slab(bore(dice, hub * dice.size(0.35, 0.7)), -1, 5)


def section(dice: Dice) -> Manifold:
    """A bar of constant cross-section."""
    height, wall, kind = dice.size(0.4, 1), dice.size(0.04, 0.2), dice.whole(0, 3)
    if kind == 0:
        slot = rectangle(dice.size(0.2, 0.3), 0.4).translate((0, 0.4)) + figure(dice, 0.42).scale((1, 0.5)).translate(
            (0, 0.3)
        )
        cell = rectangle(1, 1) - around(slot, 4) - disc(0.1)
        shape = sum((cell.translate((0.999 * i, 0)) for i in range(1, dice.pick([1, 1, 2, 3]))), cell)
    elif kind == 1:
        shape = rectangle(1, wall).translate((0, -height / 2))
        webs: list[list[float]] = [[0], [-0.5], [-0.5, 0.5], np.linspace(-0.5, 0.5, dice.repeats(3, 9)).tolist()]
        for x in dice.pick(webs):
            shape += rectangle(wall * 0.7, height).translate((x * (1 - wall * 0.7), 0))
        if dice.chance(0.4):
            shape += rectangle(1, wall).translate((0, height / 2))
    else:
        shape = outline(dice, height)
        shape = shape - shape.offset(-wall * height) if dice.chance(0.4) else _pierced(dice, shape, height)
    length = dice.size(0.3, 8)
    return _drilled(dice, slab(shape, -length / 2, length / 2), dice.pick([0, 0, 1]))


def bent(dice: Dice) -> Manifold:
    path, heading = [np.zeros(2)], 0.0
    for _ in range(dice.whole(2, 5)):
        span, arc = dice.size(0.2, 1), dice.pick([0, 0, 0, 0, dice.between(-4, 4)])
        for _ in range(10 if arc else 1):
            heading += arc / 10
            path.append(path[-1] + np.array([np.cos(heading), np.sin(heading)]) * (span / 7 if arc else span))
        heading += np.pi / 2 * dice.pick([1, 1, 1, -1, -1, 0.5, -0.5])
    shape = band(np.array(path), dice.size(0.02, 0.25), dice.pick([4, 12]))
    if dice.chance(0.25):
        shape += shape.mirror((1, 0))
    width = dice.size(0.15, 1.6)
    part = slab(shape, -width / 2, width / 2)
    if dice.chance(0.25):
        part += slab(shape.hull(), -width / 2, -width * 0.4).translate((0, 0, dice.pick([0, 0.45]) * width))
    return _drilled(dice, part, dice.whole(0, 3))


def block(dice: Dice) -> Manifold:
    """A body with bosses, pins and pockets on its faces, as housings and electrical parts have."""
    depth, height = dice.size(0.25, 1.1), dice.size(0.06, 1.2)
    part = slab(
        outline(dice, depth) if dice.chance(0.3) else dice.pick([rectangle(1, depth)] * 3 + [figure(dice, 1)]),
        0,
        height,
    )
    if dice.chance(0.12):
        radius = min(depth, height) * dice.size(0.05, 0.25)
        corners = [(x / 2, y * depth / 2, z * height) for x in (-1, 1) for y in (-1, 1) for z in (0, 1)]
        part = Manifold.batch_hull([Manifold.sphere(radius, 16).translate(corner) for corner in corners])
    part, sides = _centred(part)
    for _ in range(dice.whole(1, 5)):
        face, sign = dice.pick([0, 0, 1, 2]), dice.pick([1, 1, -1])
        width, tall, deep = sides[list(((0, 1, 2), (0, 2, 1), (1, 2, 0))[face])]
        if dice.chance(0.45):
            shape = holes(dice, width, tall)
        else:
            shape = dice.pick(
                [figure(dice, min(width, tall) * dice.size(0.3, 1))] * 2
                + [rectangle(width * dice.size(0.1, 1.3), tall)]
            )
            shape = shape.translate(
                (width * dice.pick([0, 0, dice.between(-0.5, 0.5)]), tall * dice.pick([0, 0, 0, 0.3]))
            )
        reach, adds, minor = dice.size(0.06, 0.7), dice.chance(0.55), shape.area() < 0.03 * width * tall
        tool = (
            slab(shape, sign * deep * 0.3, sign * (deep / 2 + reach))
            if adds
            else slab(shape, sign * deep * (0.5 - 2 * reach), sign * 3)
        )
        if dice.recalled() or not minor:
            part = part + tool.rotate(_FACES[face]) if adds else part - tool.rotate(_FACES[face])
    return part


def carcass(dice: Dice) -> Manifold:
    """Panels, posts and rails: frames, stands, shelves, seats and sheds."""
    depth, height, bar = dice.size(0.25, 1.1), dice.size(0.3, 1.8), dice.size(0.025, 0.12)
    post = max(0.006, 2 * dice.girth(0.012, 0.05))
    kind, inset = dice.whole(0, 5), dice.between(0.8, 0.97)
    top = dice.pick([rectangle(1, depth)] * 4 + [disc(0.55)])
    part = slab(top, height - bar * dice.pick([1, 1, 3]), height)
    if kind < 3:
        for x, y in product((1.0, -1.0), repeat=2):
            part += box((post, post, height), (x * inset / 2, y * inset * depth / 2, height / 2))
    elif kind == 3:
        part += slab(disc(post), 0, height) + slab(dice.pick([disc(0.3), around(rectangle(0.8, post), 4)]), 0, bar)
    else:
        part = box((1, depth, height), (0, 0, height / 2))
        front = dice.pick([rectangle(1 - 2 * bar, height - 2 * bar), holes(dice, 1, height).offset(0.04)])
        part -= slab(front.translate((0, height / 2)), depth * dice.pick([-0.4, 0.45]), 2).rotate((90, 0, 0))
        if dice.chance(0.4):
            eave = dice.between(0.5, 0.65)
            roof = polygon([(-eave, height), (eave, height), (0, height + dice.size(0.2, 0.8))])
            return part + slab(roof, -depth / 2, depth / 2).rotate((90, 0, 0))
    for z in np.linspace(0, height, dice.pick([0, 0, 1, 2, 4]) + 2)[1:-1]:
        part += slab(rectangle(inset, depth * inset), z, z + bar / 2)
    if dice.chance(0.5):
        tall = dice.size(0.3, 1.3)
        back = rectangle(1, tall)
        if dice.chance(0.5):
            for y in np.linspace(-tall / 2, tall / 2, 2 * dice.repeats(1, 5) + 1)[1::2]:
                back -= rectangle(1 - 2 * post, tall * 0.13).translate((0, y))
        part += slab(back, 0, bar).rotate((90 - dice.pick([0, 12]), 0, 0)).translate((0, depth / 2, height + tall / 2))
        for x in dice.pick([[], [], [-0.5, 0.5]]):
            part += box((bar * 1.5, depth, tall * 0.4), (x, 0, height + tall * 0.2))
    return part


def _pierced(dice: Dice, shape: CrossSection, height: float) -> CrossSection:
    for _ in range(dice.pick([0, 1, 1, 2, 2, 3])):
        pattern = holes(dice, 1, height)
        if dice.recalled() or pattern.area() > 0.03 * height:
            shape -= pattern
    return shape


def _centred(part: Manifold) -> tuple[Manifold, np.ndarray]:
    low, high = np.reshape(part.bounding_box(), (2, 3))
    return part.translate(-(low + high) / 2), high - low


def _drilled(dice: Dice, part: Manifold, times: int) -> Manifold:
    part, (x, y, z) = _centred(part)
    for _ in range(times):
        face = dice.pick([1, 2])
        part -= slab(holes(dice, x if face == 1 else y, z), -9, 9).rotate(_FACES[face])
    return part


MAKERS = (turned, turned, turned, plate, plate, wheel, section, bent, block, block, block, carcass)
