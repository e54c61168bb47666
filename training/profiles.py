"""Flat outlines and hole patterns for generated parts."""

import numpy as np
from manifold3d import CrossSection, JoinType

from training.dice import Dice


def disc(radius: float, sides: int = 28) -> CrossSection:
    return CrossSection.circle(radius, sides)


def rectangle(width: float, height: float) -> CrossSection:
    return CrossSection.square((width, height), True)


def polygon(points: np.ndarray | list[tuple[float, float]]) -> CrossSection:
    ring = np.array(points, float)
    return CrossSection([ring]) + CrossSection([ring[::-1].copy()])  # Only the anticlockwise one has an area.


def rounded(profile: CrossSection, radius: float) -> CrossSection:
    result = profile.offset(-radius, JoinType.Miter).offset(radius, JoinType.Round, 2, 20)
    return profile if result.area() < 0.7 * profile.area() else result


def around(profile: CrossSection, count: int) -> CrossSection:
    return sum((profile.rotate(360 * i / count) for i in range(1, count)), profile)


def band(path: np.ndarray, width: float, sides: int) -> CrossSection:
    """A strip along a polyline."""
    dots = [disc(width / 2, sides).rotate(45).translate(point) for point in path]
    return sum((CrossSection.batch_hull(dots[i : i + 2]) for i in range(len(dots) - 1)), CrossSection())


def figure(dice: Dice, size: float) -> CrossSection:
    """A simple closed figure about `size` across, centred."""
    kind, other = dice.whole(0, 11), size * dice.size(0.25, 1.1)
    if kind < 4:
        return disc(size / 2)
    if kind < 8:
        return rectangle(size, other) if kind < 7 else rounded(rectangle(size, other), min(size, other) * 0.25)
    if kind == 8:
        return band(np.array([[-size / 2, 0], [size / 2, 0]]), other * 0.6, 20)
    if kind == 9:
        return disc(size / 2, dice.pick([3, 6, 6, 6, 8]))
    if kind == 10:
        top, lean = dice.between(0, 0.4) * size, dice.pick([0, 0, 1])
        shift = lean * (size / 2 - top)
        return polygon(
            [(-size / 2, -other / 2), (size / 2, -other / 2), (shift + top, other / 2), (shift - top, other / 2)]
        )
    return (disc(other / 2) + rectangle(size / 2, other).translate((-size / 4, 0))).rotate(90 * dice.whole(0, 3))


def bore(dice: Dice, radius: float) -> CrossSection:
    """What a shaft or a driver goes into."""
    hole, key = disc(radius), radius * dice.size(0.35, 0.7)
    return dice.pick(
        [hole] * 5
        + [
            disc(radius, 6),
            disc(radius, 6),
            hole + rectangle(key, key).translate((0, radius)),
            hole - rectangle(2 * radius, radius).translate((0, 1.2 * radius)),
            rectangle(1.6 * radius, 1.6 * radius),
            around(rectangle(2.4 * radius, key), 4),
            rectangle(6 * radius, key),
        ]
    )


def holes(dice: Dice, width: float, height: float) -> CrossSection:
    """A pattern that fits a centred rectangle."""
    least, kind = min(width, height), dice.whole(0, 6)
    small = figure(dice, least * dice.size(0.07, 0.26)) if dice.chance(0.4) else disc(least * dice.size(0.03, 0.13), 16)
    x, y = width * dice.between(0.22, 0.43), height * dice.between(0.2, 0.42)
    if kind == 0:
        return figure(dice, least * dice.size(0.2, 0.8)).translate((x * dice.pick([0, 0, 0.7]), 0))
    if kind == 1:
        return around(small.translate((least * dice.between(0.25, 0.43), 0)), dice.pick([2, 3, 4, 4, 6, 8]))
    if kind == 2:
        return small.translate((x, y * dice.between(-1, 1)))
    columns, rows = (2, 2) if kind == 3 else (dice.repeats(2, 8) if kind > 4 else 2, dice.pick([1, 1, 2, 3]))
    ys = np.linspace(-y, y, rows) if rows > 1 else [y * dice.pick([0, 0, 1])]
    return sum((small.translate((u, v)) for u in np.linspace(-x, x, columns) for v in ys), CrossSection())


def outline(dice: Dice, height: float) -> CrossSection:
    """The outline of a plate about 1 wide: a base with lobes and notches, often symmetric."""
    kind = dice.whole(0, 7)
    if kind < 4:
        shape = rectangle(1, height)
    elif kind == 4:
        shape = figure(dice, 1)
    elif kind == 5:
        ends = [disc(height * dice.size(0.15, 0.55)).translate((x, 0)) for x in (-0.4, 0.4)]
        shape = CrossSection.batch_hull(ends) if dice.chance(0.6) else ends[0] + ends[1] + rectangle(0.8, height * 0.25)
    elif kind == 6:
        arm = disc(dice.size(0.05, 0.15)).translate((0.45, 0)) + disc(dice.size(0.1, 0.25))
        shape = around(arm.hull(), dice.pick([2, 2, 3, 4, 6]))
    else:
        shape = polygon(
            [(0.5 * np.cos(a + dice.between(-0.4, 0.4)), height * 0.6 * np.sin(a)) for a in np.arange(1, 7, 1.2)]
        )
    symmetric = dice.chance(0.6)
    for _ in range(dice.whole(0, 3)):
        lobe = figure(dice, dice.size(0.15, 0.75) * height**0.5).rotate(dice.pick([0, 90]))
        along = dice.pick([0, 0.5, dice.between(0, 0.5)])
        lobe = lobe.translate((along, height * dice.pick([-0.5, 0.5])) if dice.chance(0.6) else (0.5, along * height))
        if symmetric:
            lobe += lobe.mirror((1, 0))
        shape = shape + lobe if dice.chance(0.5) else shape - lobe
    radius = dice.size(0.02, 0.12) * height**0.5
    return rounded(shape, radius) if dice.chance(0.35) and dice.recalled() else shape


def toothed(dice: Dice) -> CrossSection:
    """A gear or sprocket of radius 1."""
    teeth = dice.repeats(6, 44)
    depth, tip = dice.size(1.5, 3) / (teeth + 3), dice.between(0.05, 0.3)
    angles = (np.arange(teeth)[:, None] + [0, 0.35 - tip / 2, 0.35 + tip / 2, 0.7]).ravel() * 2 * np.pi / teeth
    return polygon(
        np.column_stack([np.cos(angles), np.sin(angles)]) * np.tile([1 - depth, 1, 1, 1 - depth], teeth)[:, None]
    )
