"""SVG path data -> polylines (SVG 1.1, section 8.3 and appendix F.6). Points are complex numbers, x + iy."""

import re
from collections.abc import Iterator

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.sketch.lines import CUBIC
from sketchretrieval.sketch.sketch import MAX_POINTS

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_ARGUMENTS = {"M": "nn", "L": "nn", "H": "n", "V": "n", "C": "nnnnnn", "S": "nnnn", "Q": "nnnn", "T": "nn"}
_ARGUMENTS |= {"A": "nnnffnn", "Z": ""}
_TOKENS = {"n": re.compile(rf"[\s,]*({NUMBER})"), "f": re.compile(r"[\s,]*([01])")}
_COMMAND = re.compile(r"[\s,]*([MLHVCSQTAZmlhvcsqtaz])")
TOO_MANY = f"the SVG has more than the limit of {MAX_POINTS:,} points"


def polylines(data: str) -> list[np.ndarray]:
    """The subpaths that draw something."""
    paths: list[list[complex]] = [[0j]]
    control, previous, count = 0j, "", 0
    for command, values in _commands(data):
        kind, here = command.upper(), paths[-1][-1]
        origin = here if command.islower() else 0j
        points = [origin + complex(x, y) for x, y in zip(values[::2], values[1::2], strict=False)]
        if kind in ("S", "T"):
            points.insert(0, 2 * here - control if previous in ("CS" if kind == "S" else "QT") else here)
        if kind == "M":
            paths.append([])
        elif kind == "Z":
            paths[-1].append(paths[-1][0])
            paths.append([])
            points = [paths[-2][0]]
        elif kind == "H":
            points = [complex(origin.real + values[0], here.imag)]
        elif kind == "V":
            points = [complex(here.real, origin.imag + values[0])]
        elif kind == "A":
            points = _arc(here, origin + complex(*values[5:]), *values[:5])
        elif kind != "L":
            control = points[-2]
            if kind in ("Q", "T"):
                points = [(here + 2 * control) / 3, (points[1] + 2 * control) / 3, points[1]]
            points = (CUBIC @ [here, *points]).tolist()
        paths[-1] += points
        previous, count = kind, count + len(points)
        if count > MAX_POINTS:
            raise InputError(TOO_MANY)
    return [np.array(path) for path in paths if len(path) > 1]


def _commands(data: str) -> Iterator[tuple[str, list[float]]]:
    data = data.rstrip(" \t\r\n,")
    place, command = 0, "Z"
    while place < len(data):
        if found := _COMMAND.match(data, place):
            command, place = found[1], found.end()
        elif command in "Zz":
            raise _unreadable(data, place)
        values = []
        for token in _ARGUMENTS[command.upper()]:
            if not (found := _TOKENS[token].match(data, place)):
                raise _unreadable(data, place)
            values.append(float(found[1]))
            place = found.end()
        yield command, values
        command = {"M": "L", "m": "l"}.get(command, command)


def _unreadable(data: str, place: int) -> InputError:
    return InputError(f"a path of the SVG cannot be read at {data[max(place - 10, 0) : place + 10]!r}")


def _arc(start: complex, end: complex, *parameters: float) -> list[complex]:
    """Worked out in the frame where the ellipse is a unit circle. Radii that are too small grow until they fit."""
    rx, ry, degrees, large, sweep = np.abs(parameters) * (1, 1, np.sign(parameters[2]), 1, 1)
    turn = np.exp(1j * np.radians(degrees))
    chord = (start - end) / 2 / turn
    half = np.complex128(chord.real / rx + 1j * chord.imag / ry) if rx and ry else np.complex128(0)
    if not 1e-9 < abs(half) < 1e9:
        return [end]
    growth = max(abs(half), 1)
    half /= growth
    centre = 1j * half * np.sqrt(max(1 / abs(half) ** 2 - 1, 0)) * (1 if large == sweep else -1)
    angle = np.angle((-half - centre) / (half - centre)) % (2 * np.pi) - (0 if sweep else 2 * np.pi)
    circle = centre + (half - centre) * np.exp(1j * np.linspace(0, angle, 2 + int(abs(angle) * 10))[1:-1])
    return [*((circle.real * rx + 1j * circle.imag * ry) * growth * turn + (start + end) / 2).tolist(), end]
