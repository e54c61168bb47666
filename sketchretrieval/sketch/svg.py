"""An SVG file -> the outlines of its visible shapes. Nothing that the file refers to is fetched."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from lxml import etree

from sketchretrieval.errors import InputError
from sketchretrieval.sketch.sketch import MAX_POINTS, Sketch
from sketchretrieval.sketch.svg_path import NUMBER, TOO_MANY, polylines
from sketchretrieval.sketch.svg_style import Style, Styles, is_drawn

MAX_ELEMENTS = 100_000
MAX_DEPTH = 100
_UNITS = {"": 1, "px": 1, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "pt": 96 / 72, "pc": 16, "em": 16, "ex": 8}
_GROUPS = ("svg", "g", "a", "switch", "symbol")
_SHAPES = ("path", "line", "polyline", "polygon", "rect", "circle", "ellipse")
_SIDES = ("width", "height")
_INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"

Element = Any  # lxml has no public name for the type.
Size = tuple[float, float]


def sketches(data: bytes, _page: int | None) -> Iterator[Sketch]:
    yield Sketch(strokes(data))


def strokes(data: bytes) -> list[np.ndarray]:
    """Each subpath as an (n, 2) polyline, in the order of the file."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"not an SVG: {error.msg}") from error
    if _tag(root) != "svg":
        raise InputError("not an SVG: its outer element is not <svg>")
    walk = _Walk(root)
    with np.errstate(all="ignore"):  # `Sketch` refuses what overflowed.
        found = list(walk.visit(root, np.eye(3), {}, (100.0, 100.0), 0)) or walk.backdrops
    if not found and root.find(".//{*}image") is not None:
        raise InputError("the SVG holds a picture and no lines; open the picture itself")
    if not found:
        raise InputError("the SVG is blank: it has no visible lines")
    return found


class _Walk:
    def __init__(self, root: Element) -> None:
        self.styles = Styles("".join(sheet.text or "" for sheet in root.iter("{*}style")))
        self.named = {f"#{element.get('id')}": element for element in root.xpath("//*[@id]")}
        self.elements = self.points = 0
        self.page: np.ndarray | None = None
        self.backdrops: list[np.ndarray] = []

    def visit(
        self, element: Element, matrix: np.ndarray, style: Style, size: Size, depth: int, use: Element = None
    ) -> Iterator[np.ndarray]:
        self.elements += 1
        if self.elements > MAX_ELEMENTS or depth > MAX_DEPTH:
            raise InputError(f"the SVG has more than the limit of {MAX_ELEMENTS:,} elements or {MAX_DEPTH} levels")
        tag = _tag(element)
        if tag not in (*_GROUPS, *_SHAPES, "use") or (tag == "symbol" and use is None):
            return
        style = self.styles.of(tag, element.attrib, style)
        if style.get("display") == "none":
            return
        matrix = matrix @ _transform(element.get("transform", ""))
        if tag in ("svg", "symbol"):
            inner, size = _viewport(element, use, size)
            matrix = matrix @ inner
            if not depth and (element.get("viewBox") or element.get("width")):
                self.page = np.abs(matrix[:2, :2] @ size)
        if tag == "use":
            target = self.named.get(element.get("href") or element.get("{http://www.w3.org/1999/xlink}href"))
            if target is not None:
                shift = _affine(1, 0, 0, 1, _length(element, "x", size[0]), _length(element, "y", size[1]))
                yield from self.visit(target, matrix @ shift, style, size, depth + 1, element)
        elif tag in _GROUPS:
            for child in element:
                yield from self.visit(child, matrix, style, size, depth + 1)
        elif is_drawn(style):
            yield from self._shape(element, tag, matrix, style, size)

    def _shape(self, element: Element, tag: str, matrix: np.ndarray, style: Style, size: Size) -> Iterator[np.ndarray]:
        for line in polylines(_outline(element, tag, size)):
            points = np.column_stack([line.real, line.imag]) @ matrix[:2, :2].T + matrix[:2, 2]
            self.points += len(points)
            if self.points > MAX_POINTS:
                raise InputError(TOO_MANY)
            # A filled rectangle as large as the page is the paper, unless it is coloured and all that there is.
            filled_only = style.get("stroke", "none") == "none" and len(points) < 10
            if not (filled_only and self.page is not None and (np.ptp(points, axis=0) >= 0.98 * self.page).all()):
                yield points
            elif style.get("fill", "").lower() not in ("white", "#fff", "#ffffff"):
                self.backdrops.append(points)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(NUMBER, text)]


def _length(element: Element, name: str, whole: float, default: float = 0.0) -> float:
    """An attribute in user units. `whole` is what 100% stands for."""
    text = element.get(name, "auto").strip()
    if text in ("auto", ""):
        return default
    found = re.fullmatch(rf"({NUMBER})\s*([a-z%]*)", text)
    if not found or found[2] not in (*_UNITS, "%"):
        raise InputError(f"line {element.sourceline} of the SVG: {name}={text[:20]!r} is not a length")
    return float(found[1]) * _UNITS.get(found[2], whole / 100)


def _outline(element: Element, tag: str, size: Size) -> str:
    """A shape as path data. For a stroke that Inkscape has given a shape, the line that was drawn."""

    def across(name: str, default: float = 0.0) -> float:
        return _length(element, name, size["y" in name or name == "height"], default)

    if tag == "path":
        shaped = "stroke:none" in element.get("style", "") and element.get(f"{_INKSCAPE}original-d")
        return str(shaped or element.get("d", ""))
    if tag == "line":
        return f"M{across('x1')} {across('y1')} {across('x2')} {across('y2')}"
    if tag in ("polyline", "polygon"):
        points = element.get("points", "").strip()
        return f"M{points}{'Z' * (tag == 'polygon')}" if points else ""
    if tag == "circle":
        rx = ry = _length(element, "r", float(np.hypot(*size)) / 2**0.5)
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


def _affine(a: float, b: float, c: float, d: float, e: float, f: float) -> np.ndarray:
    return np.array([[a, c, e], [b, d, f], [0, 0, 1]], float)


def _transform(text: str) -> np.ndarray:
    matrix = np.eye(3)
    for name, arguments in re.findall(r"\b(\w+)\s*\(([^()]*)\)", text):
        match name, _numbers(arguments):
            case "matrix", [a, b, c, d, e, f]:
                step = _affine(a, b, c, d, e, f)
            case "translate", [x, *rest]:
                step = _affine(1, 0, 0, 1, x, rest[0] if rest else 0)
            case "scale", [x, *rest]:
                step = _affine(x, 0, 0, rest[0] if rest else x, 0, 0)
            case "rotate", [degrees, *centre] if len(centre) in (0, 2):
                (x, y), cos, sin = centre or (0, 0), np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
                step = _affine(cos, sin, -sin, cos, x, y) @ _affine(1, 0, 0, 1, -x, -y)
            case "skewX", [degrees]:
                step = _affine(1, 0, np.tan(np.radians(degrees)), 1, 0, 0)
            case "skewY", [degrees]:
                step = _affine(1, np.tan(np.radians(degrees)), 0, 1, 0, 0)
            case _:
                raise InputError(f"the SVG has a transform that cannot be read: {name[:20]}({arguments[:40]!r})")
        matrix = matrix @ step
    return matrix


def _viewport(element: Element, use: Element, outer: Size) -> tuple[np.ndarray, Size]:
    """The matrix from the coordinates inside an <svg> or a <symbol> to those around it, and the size inside."""
    box = _numbers(element.get("viewBox", ""))
    boxed = len(box) == 4 and min(box[2:]) > 0
    if boxed and element.getparent() is None:
        outer = box[2], box[3]
    size = np.array([_length(element, name, whole, whole) for name, whole in zip(_SIDES, outer, strict=True)])
    if use is not None:
        size = np.array([_length(use, name, whole, own) for name, whole, own in zip(_SIDES, outer, size, strict=True)])
    corner = np.array([_length(element, name, whole) for name, whole in zip("xy", outer, strict=True)])
    if not boxed:
        return _affine(1, 0, 0, 1, *corner), (size[0], size[1])
    scale, fit = size / box[2:], element.get("preserveAspectRatio", "")
    if "none" not in fit:
        scale[:] = scale.max() if "slice" in fit else scale.min()
    share = [0 if f"{axis}Min" in fit else 1 if f"{axis}Max" in fit else 0.5 for axis in "xY"]
    corner += share * (size - scale * box[2:]) - scale * box[:2]
    return _affine(scale[0], 0, 0, scale[1], *corner), (box[2], box[3])
