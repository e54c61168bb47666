"""Drawings in Quick, Draw!'s form: one JSON object a line, its strokes under "drawing"."""

import json
from os import PathLike
from typing import Any

from sketchretrieval.errors import InputError
from sketchretrieval.sketch import files
from sketchretrieval.sketch.sketch import Sketch


def read(path: str | PathLike[str]) -> list[tuple[Sketch, dict[str, Any]]]:
    """Each drawing of a file, with the other fields of its line. One bad line refuses the file."""
    drawings = []
    with files.naming(path):
        try:
            text = files.read(path).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError("not UTF-8 text; save it as UTF-8") from error
        for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
            if line.strip():
                with files.naming(f"line {number}"):
                    drawings.append(_drawing(line))
        if not drawings:
            raise InputError("the file holds no drawing")
    return drawings


def _drawing(line: str) -> tuple[Sketch, dict[str, Any]]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError("not JSON; each drawing must be one JSON object on one line") from error
    if not isinstance(fields, dict) or "drawing" not in fields:
        raise InputError('expected an object with a "drawing"')
    return Sketch.from_json(fields.pop("drawing")), fields
