"""Between the canvas's drawings and the engine's sketches, and the files and pictures that become drawings."""

import io

import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.service.drawing import Drawing, normalised
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests.drawings import ReadFile, ReadPixels, ReadStrokes, ReadSvg, TraceView
from sketchretrieval.sketch.sketch import Sketch
from sketchretrieval.sketch.trace import trace

GRID = 2000  # A profile stores strokes as text, so they are rounded to this many steps across the canvas.
TRACE_SIZE = 384


def to_sketch(drawing: Drawing) -> Sketch:
    return Sketch(np.round(np.array(stroke, complex).view(float).reshape(-1, 2) * GRID) for stroke in drawing)


def to_drawing(sketch: Sketch) -> Drawing:
    return normalised(tuple(tuple((stroke @ (1, 1j)).tolist()) for stroke in sketch.strokes))


@answers(ReadFile)
def read_file(_: Engine, asked: ReadFile) -> Drawing:
    return to_drawing(Sketch.load(asked.path, asked.page))


@answers(ReadStrokes)
def read_strokes(_: Engine, asked: ReadStrokes) -> Drawing:
    return to_drawing(Sketch(asked.strokes))


@answers(ReadSvg)
def read_svg(_: Engine, asked: ReadSvg) -> Drawing:
    return to_drawing(Sketch.from_bytes(asked.data, ".svg"))


@answers(ReadPixels)
def read_pixels(_: Engine, asked: ReadPixels) -> Drawing:
    from PIL import Image

    if not asked.rgba:
        raise InputError("the picture is empty")
    file = io.BytesIO()
    Image.frombytes("RGBA", (asked.width, asked.height), asked.rgba).save(file, "TIFF")
    return to_drawing(Sketch.from_bytes(file.getvalue()))


@answers(TraceView)
def trace_view(engine: Engine, asked: TraceView) -> Drawing:
    return to_drawing(Sketch(trace(engine.library_of(asked.part).lines(asked.part, asked.pose, TRACE_SIZE))))
