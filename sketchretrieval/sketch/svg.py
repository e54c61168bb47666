"""An SVG file -> the lines that a viewer shows, less the paper. Nothing that the file refers to is fetched."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from lxml import etree

from sketchretrieval.errors import InputError
from sketchretrieval.sketch import drafting, painting
from sketchretrieval.sketch.lines import Note, bounds
from sketchretrieval.sketch.sketch import MAX_COORDINATE, MAX_POINTS, Sketch
from sketchretrieval.sketch.svg_geometry import (
    MILLIMETRE,
    Size,
    affine,
    length_of,
    numbers,
    outline,
    transform,
    viewport,
)
from sketchretrieval.sketch.svg_path import TOO_MANY, polylines
from sketchretrieval.sketch.svg_style import Element, Style, Styles, paint

MAX_ELEMENTS = 100_000
MAX_DEPTH = 100
_TOO_LARGE = f"the SVG has more than the limit of {MAX_ELEMENTS:,} elements or {MAX_DEPTH} levels"
_GROUPS = ("svg", "g", "a", "switch", "symbol")
_SHAPES = ("path", "line", "polyline", "polygon", "rect", "circle", "ellipse")
_EMBEDDED = re.compile(rb"""(?<=;base64,)[^"'<)]+""")  # The parser refuses an attribute of over 10 MB.


def sketches(data: bytes, _page: int | None) -> Iterator[Sketch]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(_EMBEDDED.sub(b"", data).lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"not an SVG: {error.msg}") from error
    if _tag(root) != "svg":
        raise InputError("not an SVG: its outer element is not <svg>")
    if root.xpath("count(//*)") > MAX_ELEMENTS:
        raise InputError(_TOO_LARGE)
    walk = _Walk(root)
    with np.errstate(all="ignore"):  # What overflowed is refused.
        shapes = list(walk.visit(root, _Place(np.eye(3), {}, (100.0, 100.0), 0, ())))
    lines = painting.visible(shapes, walk.page)
    if not lines and root.find(".//{*}image") is not None:
        raise InputError("the SVG holds a picture and no lines; open the picture itself")
    if not lines:
        raise InputError("the SVG is blank: no lines show on its page")
    yield drafting.sketch_of(lines, walk.notes, MILLIMETRE, None if walk.page is None else np.ptp(walk.page, axis=0))


class _Place(NamedTuple):
    """What an element takes from those around it."""

    matrix: np.ndarray
    style: Style
    size: Size
    depth: int
    clips: tuple[painting.Rings, ...]

    def moved(self, points: np.ndarray) -> np.ndarray:
        return np.column_stack([points.real, points.imag]) @ self.matrix[:2, :2].T + self.matrix[:2, 2]


class _Walk:
    def __init__(self, root: Element) -> None:
        self.styles = Styles("".join(sheet.text or "" for sheet in root.iter("{*}style")))
        self.named = {f"#{element.get('id')}": element for element in root.xpath("//*[@id]")}
        self.elements = self.points = 0
        self.page: np.ndarray | None = None
        self.notes: list[Note] = []

    def visit(self, element: Element, outer: _Place, use: Element = None) -> Iterator[painting.Shape]:
        self.elements += 1
        if self.elements > MAX_ELEMENTS or outer.depth > MAX_DEPTH:
            raise InputError(_TOO_LARGE)
        tag = _tag(element)
        if tag not in (*_GROUPS, *_SHAPES, "use", "text") or (tag == "symbol" and use is None) or not _applies(element):
            return
        place = self._entered(element, outer)
        if place.style.get("display") == "none":
            return
        if tag in ("svg", "symbol"):
            inner, size = viewport(element, use, place.size)
            place = place._replace(matrix=place.matrix @ inner, size=size)
            if not outer.depth:
                self.page = _page(element, place)
        if tag == "use":
            target = self.named.get(element.get("href") or element.get("{http://www.w3.org/1999/xlink}href"))
            if target is not None:
                x, y = (length_of(element, name, whole) for name, whole in zip("xy", place.size, strict=True))
                yield from self.visit(target, place._replace(matrix=place.matrix @ affine(1, 0, 0, 1, x, y)), element)
        elif tag in _GROUPS:
            children = [child for child in element if _tag(child) not in ("", "title", "desc") and _applies(child)]
            for child in children[:1] if tag == "switch" else children:
                yield from self.visit(child, place)
        elif tag == "text":
            x, y = ([*numbers(" ".join(element.xpath(f".//@{name}"))), 0][0] for name in "xy")
            self.notes.append(
                Note(
                    "".join(element.itertext()),
                    np.nan_to_num(place.moved(np.array([complex(x, y)]))[0], posinf=0, neginf=0),
                )
            )
        else:
            yield from self._shape(element, tag, place)

    def _entered(self, element: Element, outer: _Place) -> _Place:
        style = self.styles.of(element, outer.style)
        place = outer._replace(style=style, depth=outer.depth + 1)
        if "transform" in style:
            step = transform(style["transform"], style.get("transform-origin", ""), outer.size)
            place = place._replace(matrix=outer.matrix @ step)
        clip = self._referred(style.get("clip-path", ""))
        if clip is not None and clip.get("clipPathUnits") != "objectBoundingBox":
            inside = self._entered(clip, place._replace(style={})) if place.depth <= MAX_DEPTH else place
            inside = inside._replace(style={"stroke": "black", "opacity": "1"})
            rings = [ring for child in clip for shape in self.visit(child, inside) for ring in shape.rings]
            place = place._replace(clips=(*outer.clips, rings)) if rings else place
        return place

    def _referred(self, url: str) -> Element:
        return self.named.get(found[0]) if (found := re.search(r"""#[^)"']+""", url)) and "url" in url else None

    def _shape(self, element: Element, tag: str, place: _Place) -> Iterator[painting.Shape]:
        style = place.style
        (stroke, _), (fill, opacity) = paint(style, "stroke"), paint(style, "fill")
        width = [*numbers(style.get("stroke-width", "")), 1][0] * abs(np.linalg.det(place.matrix)) ** 0.5
        rings = [place.moved(line) for line in polylines(outline(element, tag, place.size))] if stroke or fill else []
        self.points += sum(map(len, rings))
        if self.points > MAX_POINTS:
            raise InputError(TOO_MANY)
        if not rings:
            return
        if not (np.abs([*bounds(rings).ravel(), width]) < MAX_COORDINATE).all():
            raise InputError("the SVG has a coordinate that is out of range")
        pattern = self._referred(style.get("fill", ""))
        opaque = opacity > 0.9 and (pattern is None or _tag(pattern) != "pattern")
        dashed = any(numbers(style.get("stroke-dasharray", ""))[1:] or numbers(style.get("stroke-dasharray", "")))
        fill = None if stroke and all(len(ring) < 3 for ring in rings) else fill
        yield painting.Shape(
            rings, stroke, fill, width, dashed, opaque, style.get("fill-rule") == "evenodd", place.clips
        )


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _applies(element: Element) -> bool:
    """Whether a viewer that has no extensions, and is set to English, shows an element."""
    languages = element.get("systemLanguage", "en").split(",")
    return element.get("requiredExtensions") is None and any(name.strip()[:2] == "en" for name in languages)


def _page(root: Element, place: _Place) -> np.ndarray | None:
    """The lowest and the highest corner of the page, if the file gives it a size."""
    box = numbers(root.get("viewBox", ""))
    if all("%" not in root.get(side, "%") for side in ("width", "height")):
        corners = np.array([(0, 0), [length_of(root, side, 0) for side in ("width", "height")]])
    elif len(box) == 4:
        corners = np.sort(place.moved(np.cumsum([complex(*box[:2]), complex(*box[2:])])), axis=0)
    else:
        return None
    return corners if (corners[1] > corners[0]).all() and np.isfinite(corners).all() else None
