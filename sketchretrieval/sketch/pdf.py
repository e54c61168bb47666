"""A page of a PDF -> its views. Drawn paths are read as they are, and a scan as a picture."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from sketchretrieval import packages
from sketchretrieval.errors import InputError
from sketchretrieval.sketch import drafting, files, painting
from sketchretrieval.sketch.lines import CUBIC, Colour, Note
from sketchretrieval.sketch.sketch import MAX_COORDINATE, MAX_POINTS, Sketch

MAX_OBJECTS = 100_000
_MOST_LETTERS = 20_000
_MILLIMETRE = 72 / 25.4
_ONE_AT_A_TIME = Lock()  # PDFium is not safe across threads.


def sketches(data: bytes, page: int | None) -> Iterator[Sketch]:
    try:
        with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(data)) as document:
            sketch = _sketch(document[files.page_index(page, len(document))])
    except pdfium.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise InputError("the PDF needs a password" if locked else "not a PDF, or a damaged one") from error
    yield sketch


def _sketch(page: pdfium.PdfPage) -> Sketch:
    left, bottom, right, top = page.get_bbox()
    turn = np.linalg.matrix_power(np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]]), page.get_rotation() // 90)
    upright = np.diag([1.0, -1, 1]) @ turn  # Points are rows (x, y, 1), as in PDF.
    box = np.sort(_moved([(left, bottom), (right, top)], upright), axis=0)
    shapes, scanned = _shapes(page, upright, 0.5 * (right - left) * (top - bottom))
    lines = painting.visible(shapes, box)
    if lines and not (scanned and sum(not line.filled for line in lines) < 8):
        return drafting.sketch_of(lines, _notes(page, upright), _MILLIMETRE, box[1] - box[0])
    if not scanned and not raw.FPDFPage_GetAnnotCount(page) and not any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
        raise InputError("the page is blank: it has no lines and no picture")
    packages.require(*files.PICTURE.packages)
    from sketchretrieval.sketch import picture

    return picture.sketch_of(lambda side: np.array(page.render(side / max(page.get_size())).to_pil().convert("RGB")))


def _shapes(page: pdfium.PdfPage, upright: np.ndarray, large: float) -> tuple[list[painting.Shape], bool]:
    """The paths of a page, and whether it has a picture of at least the area `large`."""
    shapes, scanned, points, frames = [], False, 0, [(upright, ())]
    listed = raw.FPDFPage_CountObjects(page)  # Without those in forms.
    for count, item in enumerate(page.get_objects()):
        if item.type == raw.FPDF_PAGEOBJ_PATH:
            points += raw.FPDFPath_CountSegments(item)
        if max(count, listed) > MAX_OBJECTS or points > MAX_POINTS:
            raise InputError(f"the page has more than the limit of {MAX_OBJECTS:,} objects or {MAX_POINTS:,} points")
        if item.type not in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM, raw.FPDF_PAGEOBJ_IMAGE):
            continue
        outer, clips = frames[item.level]
        matrix = np.column_stack([np.reshape(item.get_matrix().get(), (3, 2)), (0, 0, 1)]) @ outer
        clips += _clips(item, outer)
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            frames[item.level + 1 :] = [(matrix, clips)]
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            scanned |= abs(np.linalg.det(matrix)) > large
        elif shape := _shape(item, matrix):
            shapes.append(shape._replace(clips=clips))
    return shapes, scanned


def _asked(function: Callable[..., object], item: object, kind: Any, count: int = 1) -> list[Any]:
    """The values that one of PDFium's functions writes through its pointers."""
    values = [kind() for _ in range(count)]
    function(item, *values)
    return [value.value for value in values]


def _shape(item: pdfium.PdfObject, matrix: np.ndarray) -> painting.Shape | None:
    def paint(function: Callable[..., object], used: int) -> tuple[Colour | None, int]:
        *colour, alpha = _asked(function, item, ctypes.c_uint, 4)
        return tuple(colour) if used and alpha else None, alpha

    rule, stroked = _asked(raw.FPDFPath_GetDrawMode, item, ctypes.c_int, 2)
    stroke, _ = paint(raw.FPDFPageObj_GetStrokeColor, stroked)
    fill, alpha = paint(raw.FPDFPageObj_GetFillColor, rule)
    rings = _rings(partial(raw.FPDFPath_GetPathSegment, item), raw.FPDFPath_CountSegments(item), matrix)
    if not rings or not (stroke or fill):
        return None
    width = _asked(raw.FPDFPageObj_GetStrokeWidth, item, ctypes.c_float)[0] * abs(np.linalg.det(matrix)) ** 0.5
    dashed = raw.FPDFPageObj_GetDashCount(item) > 0
    return painting.Shape(rings, stroke, fill, width, dashed, alpha > 230, rule == raw.FPDF_FILLMODE_ALTERNATE)


def _clips(item: pdfium.PdfObject, matrix: np.ndarray) -> tuple[painting.Rings, ...]:
    clip = raw.FPDFPageObj_GetClipPath(item)
    paths = (
        _rings(partial(raw.FPDFClipPath_GetPathSegment, clip, i), raw.FPDFClipPath_CountPathSegments(clip, i), matrix)
        for i in range(raw.FPDFClipPath_CountPaths(clip))
    )
    return tuple(filter(None, paths))


def _rings(segment_at: Callable[[int], object], count: int, matrix: np.ndarray) -> list[np.ndarray]:
    rings: list[list[Any]] = []
    controls, x, y = [], ctypes.c_float(), ctypes.c_float()
    for segment in map(segment_at, range(count)):
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point, kind = (x.value, y.value), raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO or not rings:
            rings.append([point])
        elif kind == raw.FPDF_SEGMENT_LINETO:
            rings[-1].append(point)
        else:
            controls.append(point)
            if len(controls) == 3:
                rings[-1] += [*(CUBIC @ [rings[-1][-1], *controls])[:-1], point]
                controls = []
        if raw.FPDFPathSegment_GetClose(segment) and rings[-1][-1] != rings[-1][0]:
            rings[-1].append(rings[-1][0])
    moved = (_moved(ring, matrix) for ring in rings if len(ring) > 1)
    return [ring for ring in moved if np.abs(ring).max() < MAX_COORDINATE]


def _moved(points: Any, matrix: np.ndarray) -> np.ndarray:
    return np.array(points) @ matrix[:2, :2] + matrix[2, :2]


def _notes(page: pdfium.PdfPage, upright: np.ndarray) -> list[Note]:
    """Letters that follow each other closely make a note. Some programs place each letter alone."""
    text = page.get_textpage()
    runs: list[list[tuple[str, complex]]] = []
    for index in range(min(text.count_chars(), _MOST_LETTERS)):
        letter = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        if not raw.FPDFText_IsGenerated(text, index):
            left, bottom, right, top = text.get_charbox(index, loose=True)
            centre = complex(left + right, bottom + top) / 2
            if not runs or abs(centre - runs[-1][-1][1]) > max(right - left, top - bottom):
                runs.append([])
            runs[-1].append((letter, centre))
    places = [(run[0][1] + run[-1][1]) / 2 for run in runs]
    return [
        Note("".join(letter for letter, _ in run), _moved((place.real, place.imag), upright))
        for run, place in zip(runs, places, strict=True)
    ]
