"""What the readers of sketch files share: the suffixes, the size limit, and errors that name their place."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from sketchretrieval.errors import InputError

NDJSON = (".ndjson", ".jsonl")
SVG = (".svg",)
PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp")
SUFFIXES = NDJSON + SVG + PICTURES
MAX_BYTES = 200_000_000


def read(path: str | PathLike[str]) -> bytes:
    try:
        size = Path(path).stat().st_size
        if size > MAX_BYTES:
            raise InputError(f"the file has {size / 1e6:,.0f} MB; the limit for sketches is {MAX_BYTES / 1e6:.0f} MB")
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from error
    if not data:
        raise InputError("the file is empty")
    return data


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put a file's name or a line's number before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
