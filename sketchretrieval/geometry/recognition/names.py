"""Features in the words of a drawing."""

import math

from sketchretrieval.geometry.patterns import Pattern
from sketchretrieval.geometry.solid import length


def mm(*sizes: float) -> str:
    """To a hundredth, with a times sign between them."""
    return " \N{MULTIPLICATION SIGN} ".join(f"{round(size, 2):g}" for size in sizes)


def extent(depth: float, through: bool) -> str:
    return " through" if through else f", {mm(depth)} deep"


def hole(sizes: dict[str, float], through: bool) -> str:
    name = f"Ø{mm(sizes['diameter'])}{extent(sizes['depth'], through)}"
    if "counterbore_diameter" in sizes:
        name += f", counterbored Ø{mm(sizes['counterbore_diameter'], sizes['counterbore_depth'])}"
    if "countersink_diameter" in sizes:
        name += f", countersunk Ø{mm(sizes['countersink_diameter'], sizes['countersink_angle'])}°"
    return name + (f", tapered {mm(sizes['taper_angle'])}°" if "taper_angle" in sizes else "")


def several(name: str, pattern: Pattern) -> str:
    """The name of one member as that of them all."""
    if pattern.kind == "single":
        return name
    name = f"{len(pattern.order)} \N{MULTIPLICATION SIGN} {name[0].lower() + name[1:] if name[1].islower() else name}"
    pitches = [length(step) for step in pattern.steps]
    if pattern.kind == "row":
        return f"{name}, {'in a row ' * (pattern.counts[0] > 2)}{mm(*pitches)} mm apart"
    if pattern.kind == "circle":
        arc = "" if pattern.full else f"{mm(math.degrees(pattern.angle))}° apart "
        return f"{name}, {arc}on a Ø{mm(2 * pattern.radius)} circle"
    if pattern.kind == "scattered":
        return name
    square = mm(pitches[0]) == mm(pitches[1])
    if pattern.counts == (2, 2):
        return f"{name}, on a {mm(pitches[0])} mm square" if square else f"{name}, on a {mm(*pitches)} mm rectangle"
    return f"{name}, in a {mm(*pattern.counts)} grid, {mm(*pitches[: 2 - square])} mm apart"
