"""Between the canvas's drawings and the engine's sketches, and the files and pictures that become drawings."""

import io

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.service.drawing import Drawing, normalised
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests.drawings import Imported, ReadFile, ReadPixels, ReadStrokes, ReadSvg, TraceView
from sketchretrieval.sketch.sketch import Sketch
from sketchretrieval.sketch.trace import trace

GRID = 2000  # A profile stores strokes as text, so they are rounded to this many steps across the canvas.
TRACE_SIZE = 384


def to_sketch(drawing: Drawing, unit: float | None = None, shaded: bool = False) -> Sketch:
    strokes = [np.round(np.array(stroke, complex).view(float).reshape(-1, 2) * GRID) for stroke in drawing]
    return Sketch(strokes, unit and unit / GRID, shaded)


def to_drawing(sketch: Sketch) -> Drawing:
    return normalised(tuple(tuple((stroke @ (1, 1j)).tolist()) for stroke in sketch.strokes))


def _imported(sketch: Sketch) -> Imported:
    side = float(np.ptp(np.concatenate(sketch.strokes), axis=0).max())
    return Imported(to_drawing(sketch), sketch.unit and sketch.unit * side, sketch.shaded)


@answers(ReadFile)
def read_file(_: Engine, asked: ReadFile) -> Imported:
    return _imported(Sketch.load(asked.path, asked.page))


@answers(ReadStrokes)
def read_strokes(_: Engine, asked: ReadStrokes) -> Imported:
    return _imported(Sketch(asked.strokes, asked.unit))


@answers(ReadSvg)
def read_svg(_: Engine, asked: ReadSvg) -> Imported:
    return _imported(Sketch.from_bytes(asked.data, ".svg"))


@answers(ReadPixels)
def read_pixels(_: Engine, asked: ReadPixels) -> Imported:
    from PIL import Image

    if not asked.rgba:
        raise InputError("the picture is empty")
    file = io.BytesIO()
    Image.frombytes("RGBA", (asked.width, asked.height), asked.rgba).save(file, "TIFF")
    return _imported(Sketch.from_bytes(file.getvalue()))


@answers(TraceView)
def trace_view(engine: Engine, asked: TraceView) -> Imported:
    return _imported(Sketch(trace(engine.library_of(asked.part).lines(asked.part, asked.pose, TRACE_SIZE))))
