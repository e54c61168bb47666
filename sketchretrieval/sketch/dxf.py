"""A DXF drawing -> its views, at their real size."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from ezdxf import path, recover, units
from ezdxf.document import Drawing
from ezdxf.lldxf.const import DXFError
from ezdxf.lldxf.tagger import binary_tags_loader

from sketchretrieval.errors import InputError
from sketchretrieval.sketch import dimensions, drafting, files
from sketchretrieval.sketch.lines import Line, Note, extent, points_of
from sketchretrieval.sketch.sketch import MAX_COORDINATE, MAX_POINTS, Sketch

MAX_ENTITIES = 50_000
MAX_DEPTH = 30
_TOO_MANY = (
    f"the DXF is past the limit of {MAX_ENTITIES:,} entities, {MAX_POINTS:,} points or {MAX_DEPTH} nested blocks"
)
_RECORD = re.compile(rb"\n *0\n[A-Z]")
_LARGEST = 20_000  # Millimetres. Programs often declare metres and write millimetres.
_CURVES = ("LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "LWPOLYLINE", "POLYLINE")
_ANNOTATING = re.compile(  # In the name of a layer or a block.
    r"defpoints|cent(er|re).?(mark|line)|(?<![a-z])(dims?|dimensions?|hatch\w*|anno\w*|notes?|bend\w*)(?![a-z])", re.I
)

Entity = Any


def sketches(data: bytes, page: int | None) -> Iterator[Sketch]:
    try:
        document = _document(data)
        walks = [_Walk(document, document.modelspace())]
        if not walks[0].lines:  # Otherwise the layouts only frame the model, which has the real size.
            walks = [_Walk(document, document.layout(name)) for name in list(document.layout_names_in_taborder())[1:]]
    except (DXFError, ValueError, IndexError, KeyError, TypeError, ArithmeticError, StopIteration) as error:
        raise InputError(f"not a DXF, or a damaged one: {' '.join(str(error).split())[:100]}") from error
    if not (walks := [walk for walk in walks if walk.lines]):
        raise InputError("the DXF has no lines that show; solids and meshes are not read")
    walk = walks[files.page_index(page, len(walks))]
    lines = [line for line in walk.lines if not line.dashed] or walk.lines
    unit = _unit(document, float(extent(points_of(lines)).max()))
    sketch = drafting.sketch_of(lines, walk.notes, unit and 1 / unit)
    yield Sketch(sketch.strokes, sketch.unit or (unit and unit * float(np.median(walk.factors or [1]))))


def _document(data: bytes) -> Drawing:
    if data.startswith(b"AutoCAD Binary DXF"):
        return Drawing.load(binary_tags_loader(data))
    if data.startswith(b"AC10"):
        raise InputError("it is a DWG drawing; save it as DXF")
    data = b"\n".join(map(bytes.rstrip, data.splitlines()))
    if len(_RECORD.findall(data)) > MAX_ENTITIES:  # Parsing that many takes seconds.
        raise InputError(_TOO_MANY)
    return recover.read(io.BytesIO(data))[0]


def _unit(document: Drawing, size: float) -> float | None:
    """Millimetres to a unit. A file that names none is metric, unless it says that it is imperial."""
    if not document.units:
        return None if document.header.get("$MEASUREMENT") == 0 else 1.0
    unit = units.METER_FACTOR[document.units] if 0 < document.units < len(units.METER_FACTOR) else None
    return None if not unit else 1000 / unit if size * 1000 / unit < _LARGEST else 1.0


class _Walk:
    """The lines and notes of a layout with its blocks expanded, and the factor of each dimension on its length."""

    def __init__(self, document: Drawing, entities: Iterable[Entity]) -> None:
        self.lines: list[Line] = []
        self.notes: list[Note] = []
        self.factors: list[float] = []
        self._layers = {layer.dxf.name.lower(): layer for layer in document.layers}
        self._dashed = {kind.dxf.name.lower() for kind in document.linetypes if kind.simplified_line_pattern()}
        self._annotations: list[Line] = []
        self._entities = self._points = 0
        self._visit(entities, {"layer": "0", "linetype": "", "lineweight": -3}, False, 0)
        self.lines = self.lines or self._annotations

    def _visit(self, entities: Iterable[Entity], block: dict[str, Any], annotating: bool, depth: int) -> None:
        for entity in entities:
            self._entities += 1
            if self._entities > MAX_ENTITIES or depth > MAX_DEPTH or self._points > MAX_POINTS:
                raise InputError(_TOO_MANY)
            kind = entity.dxftype()
            if not entity.dxf.is_supported("layer") or not (pen := self._pen(entity, block)):
                continue
            named = annotating or bool(_ANNOTATING.search(pen["layer"]))
            if kind == "INSERT" and entity.mcount > 1:
                self._visit(entity.multi_insert(), block, named, depth + 1)
            elif kind == "INSERT" and entity.block() is not None:
                named |= bool(_ANNOTATING.search(entity.dxf.name))
                self._visit(entity.virtual_entities(), pen, named, depth + 1)
                self._visit(entity.attribs, pen, named, depth + 1)
            elif kind in ("TEXT", "MTEXT", "ATTRIB"):
                self.notes.append(Note(entity.plain_text(), np.array(entity.dxf.insert.xyz[:2]) * (1, -1)))
            elif kind == "DIMENSION":
                self.factors += _factors(entity)
            elif kind == "SOLID":  # An arrowhead.
                self.lines.append(Line(_flat(entity.wcs_vertices(close=True)), filled=True))
            elif kind in _CURVES and not (kind == "POLYLINE" and (entity.is_polygon_mesh or entity.is_poly_face_mesh)):
                self._curve(entity, pen, self._annotations if named else self.lines)

    def _pen(self, entity: Entity, block: dict[str, Any]) -> dict[str, Any] | None:
        """An entity's layer, line type and weight, with those that it inherits filled in. None if it does not show."""
        name = block["layer"] if entity.dxf.layer == "0" else entity.dxf.layer
        layer = self._layers.get(name.lower())
        if entity.dxf.invisible or (layer and (layer.is_frozen() or layer.is_off() or not layer.dxf.plot)):
            return None
        kind, weight = entity.dxf.linetype.lower(), entity.dxf.lineweight
        kinds = {"bylayer": layer.dxf.linetype.lower() if layer else "", "byblock": block["linetype"]}
        weights = {-1: layer.dxf.lineweight if layer else -3, -2: block["lineweight"]}
        return {"layer": name, "linetype": kinds.get(kind, kind), "lineweight": weights.get(weight, weight)}

    def _curve(self, entity: Entity, pen: dict[str, Any], lines: list[Line]) -> None:
        curve = path.make_path(entity)
        if len(curve):
            size = extent([_flat(curve.control_vertices())]).max()
            if not 0 < size < MAX_COORDINATE:
                return
            points = _flat(
                curve.flattening(size / (1000 if self._points < MAX_POINTS / 10 else 50), 1)
            )  # As in a sieve.
            self._points += len(points)
            weight = pen["lineweight"] if pen["lineweight"] >= 0 else 25
            lines.append(Line(points, weight, dashed=pen["linetype"] in self._dashed))


def _factors(dimension: Entity) -> list[float]:
    """What a linear dimension says over what it spans, unless that only changes the unit."""
    if dimension.dimtype > 1:
        return []
    ends = dimension.dxf.defpoint2, dimension.dxf.defpoint3
    spanned = dimension.get_measurement() if dimension.dimtype == 0 else ends[0].distance(ends[1])
    stated = dimensions.stated(dimension.dxf.text)
    factor = stated / spanned if stated and spanned else abs(dimension.override().get("dimlfac", 1))
    return [factor] if 0.05 <= factor <= 100 and abs(factor - 25.4) > 0.1 else []


def _flat(vertices: Iterable[Any]) -> np.ndarray:
    return np.array([(vertex.x, -vertex.y) for vertex in vertices])
