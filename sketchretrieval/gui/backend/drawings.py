"""Between the canvas's drawings and the engine's sketches, and the files and pictures that become drawings."""

import io
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from sketchretrieval.errors import InputError
from sketchretrieval.gui.ink import Drawing, normalised
from sketchretrieval.sketch.sketch import Sketch

GRID = 2000  # A profile stores strokes as text, so they are rounded to this many steps across the canvas.


def to_sketch(drawing: Drawing) -> Sketch:
    return Sketch(np.round(np.array(stroke, complex).view(float).reshape(-1, 2) * GRID) for stroke in drawing)


def to_drawing(sketch: Sketch) -> Drawing:
    return normalised(tuple(tuple((stroke @ (1, 1j)).tolist()) for stroke in sketch.strokes))


class Readers:
    """The backend's methods that make a drawing."""

    def read_file(self, path: str) -> Drawing:
        return to_drawing(Sketch.load(path))

    def read_strokes(self, strokes: Iterable[ArrayLike]) -> Drawing:
        return to_drawing(Sketch(strokes))

    def read_svg(self, data: bytes) -> Drawing:
        from sketchretrieval.sketch import svg

        return self.read_strokes(svg.strokes(data))

    def read_pixels(self, width: int, height: int, rgba: bytes) -> Drawing:
        from PIL import Image

        if not rgba:
            raise InputError("the picture is empty")
        file = io.BytesIO()
        Image.frombytes("RGBA", (width, height), rgba).save(file, "TIFF")
        return to_drawing(Sketch.from_bytes(file.getvalue()))
