"""A simulated hand: leaves lines out, redraws the rest unsteadily, adds marks of its own and distorts the whole."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.random import normal, randint, random, uniform

from sketchretrieval.render.lines import SHARP, SILHOUETTE
from sketchretrieval.sketch import ndjson
from sketchretrieval.sketch.frame import SIZE, frame_points
from training.pen import HIDDEN, START

_KNOTS = 32
_ROOM = 40_000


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
    points, starts = _draw(rows, manner, bank, seed, False)
    return frame_points(points, np.append(np.flatnonzero(starts)[1:], len(points)))


def strokes(rows: np.ndarray, manner: Manner, bank: np.ndarray, seed: int, careful: bool) -> list[np.ndarray]:
    """A drawing as polylines. A `careful` one is steady, and finished."""
    points, starts = _draw(rows, manner, bank, seed, careful)
    return np.split(points, np.flatnonzero(starts)[1:])


@njit(cache=True)
def _draw(
    rows: np.ndarray, manner: Manner, bank: np.ndarray, seed: int, careful: bool
) -> tuple[np.ndarray, np.ndarray]:
    np.random.seed(seed)
    slop = uniform(0.3, 1.5) if not careful and (manner.free or random() < 0.2) else uniform(0.1, 0.6)
    ink, starts = np.empty(_ROOM, np.complex128), np.zeros(_ROOM, np.bool_)
    count = _redraw(rows, manner, slop, bank, ink, starts)
    if not careful and random() < (0.04 if manner.free else 0.27):
        count = max(min(count, 30), int(count * uniform(0.35, 0.7)))
    else:
        count = _decorate(ink, starts, count, manner.free, manner.straight)
    ink = _distort(ink[:count], slop)
    return np.column_stack((ink.real, ink.imag)), starts[:count]


@njit(cache=True)
def _redraw(
    rows: np.ndarray, manner: Manner, slop: float, bank: np.ndarray, ink: np.ndarray, starts: np.ndarray
) -> int:
    bounds = np.append(np.flatnonzero(rows[:, 2] >= START), len(rows))
    lengths = np.diff(bounds)
    free, outer = manner.free, rows[bounds[:-1], 2] == START + SILHOUETTE
    only_outline = not manner.by_faces and random() < (0.3 if manner.straight else 0.08)
    seamless = free and not manner.by_faces and random() < 0.6
    order = np.argsort(-lengths * (1 + 2.0 * outer) * np.exp(normal(0, 0.3, len(lengths))))
    if manner.by_faces:
        order = np.argsort(np.arange(len(lengths)) + 1000 * (lengths < 45))
    shortest, forgetful, merge = uniform(4, 10 + 18 * random()), 0.4 * random() ** 2, randint(1, 4)
    window = 1 + int(slop * uniform(0, 7)) if free or random() < 0.2 else 1
    swell, overdraw, joined = 1 + 0.8 * random() ** 2, 0.5 * (random() < 0.1), random()
    taken = np.zeros((SIZE + 8, SIZE + 8), np.bool_)
    count = 0
    for s in order:
        stroke, length = rows[bounds[s] : bounds[s + 1]], lengths[s]
        kind = stroke[length // 2, 2]
        line = stroke[:, 0] + 1j * stroke[:, 1]
        closed = length > 7 and abs(line[0] - line[-1]) < 3
        if count:
            crowded = 0
            for x, y, _ in stroke:
                crowded += taken[y + 4, x + 4]
            if crowded > 0.75 * length or (length < shortest and not closed) or count > _ROOM // 2:
                continue
            if not outer[s] and (
                only_outline or (seamless and kind <= SHARP) or random() < forgetful * 60 / (length + 30)
            ):
                continue
        for x, y, _ in stroke:
            taken[y + 4 - merge : y + 5 + merge, x + 4 - merge : x + 5 + merge] = True
        if closed:
            line = np.roll(line, randint(length))
        line = _smoothed(np.append(line, line[0]) if closed else line, max(1, min(window, length // 14)))
        if closed and length < 50:
            line = line.mean() + (line - line.mean()) * swell + complex(normal(), normal()) * 2 * slop
        for _ in range(1 + (random() < overdraw)):
            count = _stroke(line, kind == HIDDEN, slop, joined, bank, ink, starts, count)
    return count


@njit(cache=True)
def _smoothed(line: np.ndarray, window: int) -> np.ndarray:
    result = line.copy()
    for i in range(len(line)):
        reach = min(window, i, len(line) - 1 - i)
        result[i] = line[i - reach : i + reach + 1].mean()
    return result


@njit(cache=True)
def _stroke(
    line: np.ndarray,
    dashed: bool,
    slop: float,
    joined: float,
    bank: np.ndarray,
    ink: np.ndarray,
    starts: np.ndarray,
    count: int,
) -> int:
    """Draw a line in stretches, each with its own drift and a real wobble, lifting the pen between some."""
    first, drift, dash = 0, 0j, randint(3, 7)
    while first < len(line) - 1 and count < _ROOM - 4000:
        last = min(first + randint(25, 130), len(line) - 1)
        span, chord = last - first, line[last] - line[first]
        error = 2.4 * slop * min(1.0, 0.3 + span / 60)
        lifted = first == 0 or random() > joined + 0.3
        drift = complex(normal(), normal()) * error if lifted else drift
        final, wobble = complex(normal(), normal()) * error, bank[randint(len(bank))]
        sideways = 1j * chord * 1.5 * slop * (1 if random() < 0.5 else -1)
        for i in range(span + 1):
            t = i / span
            if not dashed or (first + i) % (2 * dash) <= dash:
                ink[count] = line[first + i] + drift * (1 - t) + final * t + sideways * wobble[int(t * (_KNOTS - 1))]
                starts[count] = (lifted and i == 0) or (dashed and (first + i) % (2 * dash) == 0)
                count += 1
        first, drift = last, final
    if not dashed and len(line) > 12 and random() < 0.4:
        ink[count] = ink[count - 1] + (line[-1] - line[-4]) * uniform(0, 2.5 * slop)
        count += 1
    return count


@njit(cache=True)
def _mark(line: np.ndarray, ink: np.ndarray, starts: np.ndarray, count: int) -> int:
    ink[count : count + len(line)], starts[count] = line, True
    return count + len(line)


@njit(cache=True)
def _decorate(ink: np.ndarray, starts: np.ndarray, count: int, free: bool, straight: bool) -> int:
    """Add what is not in the shape: centre lines, hatching, a dimension, eyes, labels and stripes."""
    drawn = ink[:count].copy()
    low, high = complex(drawn.real.min(), drawn.imag.min()), complex(drawn.real.max(), drawn.imag.max())
    centre, sides = (low + high) / 2, high - low
    if not free and random() < (0.25 if straight else 0.03):
        for half in (sides.real / 2 + 0j, sides.imag * 0.5j):
            if random() < (0.9 if abs(half) > 52 else 0.2):
                reach, dashes = half * uniform(1.02, 1.3), randint(7, 15)
                for k in range(dashes):
                    count = _mark(centre + reach * (2 * (k + np.array([0, 0.6])) / dashes - 1), ink, starts, count)
    if not free and random() < 0.03:
        side = 1j if random() < 0.5 else 1 + 0j
        along = sides.real + 0j if side.imag else sides.imag * 1j
        corner = low - side * uniform(6, 16)
        count = _mark(corner + np.array([side * 4, 0j, along, along + side * 4]), ink, starts, count)
        count = _mark(corner + along / 2 - side * 7 + normal(0, 3, 8) + 1j * normal(0, 3, 8), ink, starts, count)
    hatches = randint(3, 10) if random() < (0.2 if free else 0.07) else 0
    for mark in range((randint(1, 6) if random() < (0.6 if free else 0.15) else 0) + (hatches > 0)):
        one, other = drawn[randint(len(drawn))], drawn[randint(len(drawn))]
        for _ in range(3):
            third = drawn[randint(len(drawn))]
            other = third if 12 < abs(third - one) < abs(other - one) else other
        middle, half = (one + other) / 2, (other - one) / 2
        if mark == 0 and hatches:
            gap = 1j * half / (abs(half) + 1e-9) * uniform(3, 8)
            for k in range(hatches):
                count = _mark(
                    middle + gap * (k - hatches / 2) + half * np.array([-0.7, 0.7]) + normal(), ink, starts, count
                )
        elif random() < 0.5:
            radius = min(abs(half) * 0.6, uniform(1, 7))
            count = _mark(middle + radius * np.exp(1j * np.linspace(0, 6.3, 10)), ink, starts, count)
        else:
            t = np.linspace(-1, 1, 8)
            count = _mark(middle + half * uniform(0.3, 1) * (t + 1j * normal(0, 0.3) * (1 - t * t)), ink, starts, count)
    return count


@njit(cache=True)
def _distort(ink: np.ndarray, slop: float) -> np.ndarray:
    x, y = ink.real / SIZE - 0.5, ink.imag / SIZE - 0.5
    # Along each axis some stretches come out longer than others, and straight lines stay straight.
    x = x + normal(0, 0.035 * slop) * np.sin(uniform(3, 9) * x + uniform(0, 6.3))
    y = y + normal(0, 0.035 * slop) * np.sin(uniform(3, 9) * y + uniform(0, 6.3))
    result = x * np.exp(normal(0, 0.13 * slop)) + normal(0, 0.06 * slop) * y + 1j * y
    for _ in range(3):
        wave = np.sin(normal(0, 4) * x + normal(0, 4) * y + uniform(0, 6.3))
        result += complex(normal(), normal()) * 0.016 * slop * wave
    return result * np.exp(1j * (normal(0, 0.07 * slop) if random() < 0.85 else uniform(-0.25, 0.25)))
