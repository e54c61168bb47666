"""Where SVG's elements lie: lengths, the outlines of shapes, transforms and viewports."""

import re

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.sketch.svg_path import NUMBER
from sketchretrieval.sketch.svg_style import Element

MILLIMETRE = 96 / 25.4
_UNITS = {"": 1, "px": 1, "mm": MILLIMETRE, "cm": 96 / 2.54, "in": 96, "pt": 96 / 72, "pc": 16, "em": 16, "ex": 8}
_CSS_UNITS = _UNITS | {"rad": 180 / np.pi, "turn": 360, "grad": 0.9}
_SIDES = ("width", "height")
_PLACES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}
_INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"

Size = tuple[float, float]


def numbers(text: str) -> list[float]:
    """Lengths in user units, and angles in degrees."""
    return [float(number) * _CSS_UNITS.get(unit, 1) for number, unit in re.findall(rf"({NUMBER})([a-z]*)", text)]


def length_of(element: Element, name: str, whole: float, default: float = 0.0) -> float:
    """An attribute in user units. `whole` is what 100% stands for."""
    text = element.get(name, "auto").strip()
    if text in ("auto", ""):
        return default
    found = re.fullmatch(rf"({NUMBER})\s*([a-z%]*)", text)
    if not found or found[2] not in (*_UNITS, "%"):
        raise InputError(f"line {element.sourceline} of the SVG: {name}={text[:20]!r} is not a length")
    return float(found[1]) * _UNITS.get(found[2], whole / 100)


def outline(element: Element, tag: str, size: Size) -> str:
    """A shape as path data. For a stroke that Inkscape has given a shape, the line that was drawn."""

    def across(name: str, default: float = 0.0) -> float:
        return length_of(element, name, size["y" in name or name == "height"], default)

    if tag == "path":
        shaped = "stroke:none" in element.get("style", "") and element.get(f"{_INKSCAPE}original-d")
        return str(shaped or element.get("d", ""))
    if tag == "line":
        return f"M{across('x1')} {across('y1')} {across('x2')} {across('y2')}"
    if tag in ("polyline", "polygon"):
        points = element.get("points", "").strip()
        return f"M{points}{'Z' * (tag == 'polygon')}" if points else ""
    if tag == "circle":
        rx = ry = length_of(element, "r", float(np.hypot(*size)) / 2**0.5)
    else:
        rx, ry = across("rx", across("ry")), across("ry", across("rx"))
    if tag == "rect":
        x, y, width, height = map(across, ("x", "y", "width", "height"))
    else:
        x, y, width, height = across("cx") - rx, across("cy") - ry, 2 * rx, 2 * ry
    if min(width, height) <= 0:
        return ""
    rx, ry = min(rx, width / 2), min(ry, height / 2)
    arc, right, bottom = f"A{rx} {ry} 0 0 1 ", x + width, y + height
    return (
        f"M{x + rx} {y}H{right - rx}{arc}{right} {y + ry}V{bottom - ry}{arc}{right - rx} {bottom}"
        f"H{x + rx}{arc}{x} {bottom - ry}V{y + ry}{arc}{x + rx} {y}"
    )


def affine(a: float, b: float, c: float, d: float, e: float, f: float) -> np.ndarray:
    return np.array([[a, c, e], [b, d, f], [0, 0, 1]], float)


def transform(text: str, origin: str, size: Size) -> np.ndarray:
    """The matrix of a transform, in SVG's or in CSS's words, about a "transform-origin" on a viewport of `size`."""
    words = [*origin.split(), "center"][:2] if origin else ["0", "0"]
    words = words[::-1] if words[0] in ("top", "bottom") or words[1] in ("left", "right") else words
    words = [_PLACES.get(word, word) for word in words]
    pivot = [sum(numbers(word)) * (side / 100 if "%" in word else 1) for word, side in zip(words, size, strict=True)]
    matrix = affine(1, 0, 0, 1, *pivot)
    for name, arguments in re.findall(r"\b(\w+)\s*\(([^()]*)\)", text):
        match name, numbers(arguments):
            case "matrix", [a, b, c, d, e, f]:
                step = affine(a, b, c, d, e, f)
            case "translateY", [y]:
                step = affine(1, 0, 0, 1, 0, y)
            case "scaleX" | "scaleY", [x]:
                step = affine(x, 0, 0, 1, 0, 0) if name == "scaleX" else affine(1, 0, 0, x, 0, 0)
            case "translate" | "translateX" | "translate3d", [x, *rest]:
                step = affine(1, 0, 0, 1, x, rest[0] if rest else 0)
            case "scale", [x, *rest]:
                step = affine(x, 0, 0, rest[0] if rest else x, 0, 0)
            case "rotate", [degrees, *centre] if len(centre) in (0, 2):
                (x, y), cos, sin = centre or (0, 0), np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
                step = affine(cos, sin, -sin, cos, x, y) @ affine(1, 0, 0, 1, -x, -y)
            case "skewX", [degrees]:
                step = affine(1, 0, np.tan(np.radians(degrees)), 1, 0, 0)
            case "skewY", [degrees]:
                step = affine(1, np.tan(np.radians(degrees)), 0, 1, 0, 0)
            case _:
                raise InputError(f"the SVG has a transform that cannot be read: {name[:20]}({arguments[:40]!r})")
        matrix = matrix @ step
    return matrix @ affine(1, 0, 0, 1, -pivot[0], -pivot[1])


def viewport(element: Element, use: Element, outer: Size) -> tuple[np.ndarray, Size]:
    """The matrix from the coordinates inside an <svg> or a <symbol> to those around it, and the size inside."""
    box = numbers(element.get("viewBox", ""))
    boxed = len(box) == 4 and min(box[2:]) > 0
    if boxed and element.getparent() is None:
        outer = box[2], box[3]
    size = np.array([length_of(element, name, whole, whole) for name, whole in zip(_SIDES, outer, strict=True)])
    if use is not None:
        size = np.array(
            [length_of(use, name, whole, own) for name, whole, own in zip(_SIDES, outer, size, strict=True)]
        )
    corner = np.array([length_of(element, name, whole) for name, whole in zip("xy", outer, strict=True)])
    if not boxed:
        return affine(1, 0, 0, 1, *corner), (size[0], size[1])
    scale, fit = size / box[2:], element.get("preserveAspectRatio", "")
    if "none" not in fit:
        scale[:] = scale.max() if "slice" in fit else scale.min()
    share = [0 if f"{axis}Min" in fit else 1 if f"{axis}Max" in fit else 0.5 for axis in "xY"]
    corner += share * (size - scale * box[2:]) - scale * box[:2]
    return affine(scale[0], 0, 0, scale[1], *corner), (box[2], box[3])
