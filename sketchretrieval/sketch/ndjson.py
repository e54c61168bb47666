"""Drawings in Quick, Draw!'s form: one JSON object a line, its strokes under "drawing"."""

import io
import json
from collections.abc import Iterator
from os import PathLike
from typing import Any

from sketchretrieval.errors import InputError
from sketchretrieval.sketch import files
from sketchretrieval.sketch.sketch import Sketch


def read(path: str | PathLike[str]) -> list[tuple[Sketch, dict[str, Any]]]:
    """Each drawing of a file, with the other fields of its line. One bad line refuses the file."""
    with files.naming(path):
        return list(_drawings(files.read(path)))


def sketches(data: bytes, _page: int | None) -> Iterator[Sketch]:
    return (sketch for sketch, _ in _drawings(data))


def _drawings(data: bytes) -> Iterator[tuple[Sketch, dict[str, Any]]]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("not UTF-8 text; save it as UTF-8") from error
    if not text.strip():
        raise InputError("the file holds no drawing")
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            with files.naming(f"line {number}"):
                yield _drawing(line)


def _drawing(line: str) -> tuple[Sketch, dict[str, Any]]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError("not JSON; each drawing must be one JSON object on one line") from error
    if not isinstance(fields, dict) or "drawing" not in fields:
        raise InputError('expected an object with a "drawing"')
    return Sketch.from_json(fields.pop("drawing")), fields
