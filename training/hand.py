"""A simulated hand: leaves lines out, redraws the rest unsteadily, adds marks of its own and distorts the whole."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sketchretrieval.render.lines import SHARP, SILHOUETTE
from sketchretrieval.sketch import ndjson
from sketchretrieval.sketch.frame import SIZE, frame
from training.pen import HIDDEN, START

_KNOTS = 32
_MOST_POINTS = 20_000

Ink = tuple[np.ndarray, np.ndarray]  # Points as complex numbers, and whether the pen comes down at each.


class Manner(NamedTuple):
    free: bool  # A free-form shape, which is drawn more loosely.
    straight: bool  # Seen straight on.
    by_faces: bool  # Its strokes come from `pen.face_by_face`.


def wobbles(folder: Path) -> np.ndarray:
    """How far real hands stray from the straight lines they mean, (n, 32), as a share of the line's length."""
    found = []
    for sketch, _ in ndjson.read(folder / "line.ndjson"):
        line = max(sketch.strokes, key=len) @ (1, 1j)
        line = (line - line[0]) / (line[-1] - line[0] or 1)
        if np.abs(line.imag).max() < 0.06 and np.diff(line.real).min() > -0.01:
            found.append(np.interp(np.linspace(0, 1, _KNOTS), line.real, line.imag))
    return np.array(found)


def sketch(rows: np.ndarray, manner: Manner, bank: np.ndarray, seed: int) -> np.ndarray:
    """A framed line image of the strokes from `pen`."""
    return frame(strokes(rows, manner, bank, seed, False))


def strokes(rows: np.ndarray, manner: Manner, bank: np.ndarray, seed: int, careful: bool) -> list[np.ndarray]:
    """A drawing as polylines. A `careful` one is steady, and finished."""
    rng = np.random.default_rng(seed)
    slop = rng.uniform(0.3, 1.5) if not careful and (manner.free or rng.random() < 0.2) else rng.uniform(0.1, 0.6)
    ink, starts = map(np.concatenate, zip(*_redraw(rng, rows, manner, slop, bank), strict=True))
    if not careful and rng.random() < (0.04 if manner.free else 0.27):
        ink = ink[: max(30, int(len(ink) * rng.uniform(0.35, 0.7)))]
        starts = starts[: len(ink)]
    else:
        for mark in list(_decorations(rng, ink, manner)):
            ink, starts = np.append(ink, mark), np.append(starts, np.arange(len(mark)) == 0)
    ink = _distort(rng, ink, slop)
    return np.split(np.column_stack([ink.real, ink.imag]), np.flatnonzero(starts)[1:])


def _redraw(rng: np.random.Generator, rows: np.ndarray, manner: Manner, slop: float, bank: np.ndarray) -> list[Ink]:
    random, uniform = rng.random, rng.uniform
    bounds = np.append(np.flatnonzero(rows[:, 2] >= START), len(rows))
    lengths = np.diff(bounds)
    free, outer = manner.free, rows[bounds[:-1], 2] == START + SILHOUETTE
    only_outline = not manner.by_faces and random() < (0.3 if manner.straight else 0.08)
    seamless = free and not manner.by_faces and random() < 0.6
    order = np.argsort(-lengths * (1 + 2.0 * outer) * np.exp(rng.normal(0, 0.3, len(lengths))))
    if manner.by_faces:
        order = np.argsort(np.arange(len(lengths)) + 1000 * (lengths < 45))
    shortest, forgetful, merge = uniform(4, 10 + 18 * random()), 0.4 * random() ** 2, rng.integers(1, 4)
    window = 1 + int(slop * uniform(0, 7)) if free or random() < 0.2 else 1
    swell, overdraw, joined = 1 + 0.8 * random() ** 2, 0.5 * (random() < 0.1), random()
    x, y, kinds = rows.T.astype(int)
    points, pixels, taken = x + 1j * y, (y + 4) * (SIZE + 8) + x + 4, np.zeros((SIZE + 8) ** 2, bool)
    around = np.add.outer(np.arange(-merge, merge + 1) * (SIZE + 8), np.arange(-merge, merge + 1)).reshape(-1, 1)
    drawn: list[Ink] = []
    count = 0
    for s in order:
        stroke, length = slice(bounds[s], bounds[s + 1]), lengths[s]
        line, kind = points[stroke], kinds[stroke][length // 2]
        closed = length > 7 and abs(line[0] - line[-1]) < 3
        if drawn:
            if (
                (length < shortest and not closed)
                or taken[pixels[stroke]].sum() > 0.75 * length
                or count > _MOST_POINTS
            ):
                continue
            if not outer[s] and (
                only_outline or (seamless and kind <= SHARP) or random() < forgetful * 60 / (length + 30)
            ):
                continue
        taken[pixels[stroke] + around] = True
        if closed:
            line = line.take(np.arange(length + 1) + rng.integers(length), mode="wrap")
        line = _smoothed(line, max(1, min(window, length // 14)))
        if closed and length < 50:
            line = line.mean() + (line - line.mean()) * swell + _scatter(rng) * 2 * slop
        for _ in range(1 + (random() < overdraw)):
            drawn += _stroke(rng, line, kind == HIDDEN, slop, joined, bank)
            count += length
    return drawn


def _scatter(rng: np.random.Generator) -> complex:
    return complex(rng.normal(), rng.normal())


def _smoothed(line: np.ndarray, window: int) -> np.ndarray:
    places, sums = np.arange(len(line)), np.append(0, np.cumsum(line))
    reach = np.minimum(np.minimum(places, places[::-1]), window)
    return (sums[places + reach + 1] - sums[places - reach]) / (2 * reach + 1)


def _stroke(
    rng: np.random.Generator, line: np.ndarray, dashed: bool, slop: float, joined: float, bank: np.ndarray
) -> Iterator[Ink]:
    """Draw a line in stretches, each with its own drift and a real wobble, lifting the pen between some."""
    first, drift, dash = 0, 0j, rng.integers(3, 7)
    while first < len(line) - 1:
        last = min(first + int(rng.integers(25, 130)), len(line) - 1)
        span, chord = last - first, line[last] - line[first]
        error = 2.4 * slop * min(1.0, 0.3 + span / 60)
        lifted = first == 0 or rng.random() > joined + 0.3
        drift = _scatter(rng) * error if lifted else drift
        final, wobble = _scatter(rng) * error, bank[rng.integers(len(bank))]
        sideways = 1j * chord * 1.5 * slop * (1 if rng.random() < 0.5 else -1)
        t = np.arange(span + 1) / span
        ink = line[first : last + 1] + drift + (final - drift) * t + sideways * wobble[(t * (_KNOTS - 1)).astype(int)]
        starts = (t == 0) & lifted
        if dashed:
            phase = np.arange(first, last + 1) % (2 * dash)
            ink, starts = ink[phase <= dash], (starts | (phase == 0))[phase <= dash]
        yield ink, starts
        first, drift = last, final
    if not dashed and len(line) > 12 and rng.random() < 0.4:
        yield ink[-1:] + (line[-1] - line[-4]) * rng.uniform(0, 2.5 * slop), np.zeros(1, bool)


def _decorations(rng: np.random.Generator, drawn: np.ndarray, manner: Manner) -> Iterator[np.ndarray]:
    """What is not in the shape: centre lines, hatching, a dimension, eyes, labels and stripes."""
    normal, random, uniform, free = rng.normal, rng.random, rng.uniform, manner.free
    low, high = complex(drawn.real.min(), drawn.imag.min()), complex(drawn.real.max(), drawn.imag.max())
    centre, sides = (low + high) / 2, high - low
    if not free and random() < (0.25 if manner.straight else 0.03):
        for half in (sides.real / 2 + 0j, sides.imag * 0.5j):
            if random() < (0.9 if abs(half) > 52 else 0.2):
                reach, dashes = half * uniform(1.02, 1.3), rng.integers(7, 15)
                yield from centre + reach * (2 * np.add.outer(np.arange(dashes), [0, 0.6]) / dashes - 1)
    if not free and random() < 0.03:
        side = 1j if random() < 0.5 else 1 + 0j
        along = sides.real + 0j if side.imag else sides.imag * 1j
        corner = low - side * uniform(6, 16)
        yield corner + np.array([side * 4, 0j, along, along + side * 4])
        yield corner + along / 2 - side * 7 + normal(0, 3, 8) + 1j * normal(0, 3, 8)
    hatches = rng.integers(3, 10) if random() < (0.2 if free else 0.07) else 0
    for mark in range((rng.integers(1, 6) if random() < (0.6 if free else 0.15) else 0) + (hatches > 0)):
        one, other, *more = rng.choice(drawn, 5)
        for third in more:
            other = third if 12 < abs(third - one) < abs(other - one) else other
        middle, half = (one + other) / 2, (other - one) / 2
        if mark == 0 and hatches:
            gap = 1j * half / (abs(half) + 1e-9) * uniform(3, 8)
            for k in range(hatches):
                yield middle + gap * (k - hatches / 2) + half * np.array([-0.7, 0.7]) + normal()
        elif random() < 0.5:
            yield middle + min(abs(half) * 0.6, uniform(1, 7)) * np.exp(1j * np.linspace(0, 6.3, 10))
        else:
            t = np.linspace(-1, 1, 8)
            yield middle + half * uniform(0.3, 1) * (t + 1j * normal(0, 0.3) * (1 - t * t))


def _distort(rng: np.random.Generator, ink: np.ndarray, slop: float) -> np.ndarray:
    normal, uniform = rng.normal, rng.uniform
    x, y = ink.real / SIZE - 0.5, ink.imag / SIZE - 0.5
    # Along each axis some stretches come out longer than others, and straight lines stay straight.
    x = x + normal(0, 0.035 * slop) * np.sin(uniform(3, 9) * x + uniform(0, 6.3))
    y = y + normal(0, 0.035 * slop) * np.sin(uniform(3, 9) * y + uniform(0, 6.3))
    result = x * np.exp(normal(0, 0.13 * slop)) + normal(0, 0.06 * slop) * y + 1j * y
    for _ in range(3):
        wave = np.sin(normal(0, 4) * x + normal(0, 4) * y + uniform(0, 6.3))
        result += _scatter(rng) * 0.016 * slop * wave
    return result * np.exp(1j * (normal(0, 0.07 * slop) if rng.random() < 0.85 else uniform(-0.25, 0.25)))
