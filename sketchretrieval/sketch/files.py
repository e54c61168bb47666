"""The formats of sketch files, and what their readers share: a size limit, and errors that name their place."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from sketchretrieval import lfs
from sketchretrieval.errors import InputError

NDJSON = (".ndjson", ".jsonl")
PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp")


class SeveralPages(InputError):
    """The file has more than one page, and none was chosen."""

    code = "several pages"

    def __init__(self, message: str, pages: int = 0) -> None:
        super().__init__(message)
        self.pages = pages


class Format(NamedTuple):
    """`reader` names a module of this package with a function `sketches(data, page)`. It loads on first use."""

    reader: str
    max_bytes: int
    packages: tuple[str, ...] = ()


PICTURE = Format("picture", 200_000_000, ("cv2",))
FORMATS = {
    **dict.fromkeys(NDJSON, Format("ndjson", 20_000_000)),
    ".svg": Format("svg", 200_000_000),
    ".dxf": Format("dxf", 20_000_000, ("ezdxf",)),
    ".pdf": Format("pdf", 200_000_000, ("pypdfium2",)),
    **dict.fromkeys(PICTURES, PICTURE),
}
SUFFIXES = tuple(FORMATS)


def format_of(path: str | PathLike[str]) -> Format:
    """A file with an unknown suffix is tried as a picture."""
    return FORMATS.get(Path(path).suffix.lower(), PICTURE)


def page_index(page: int | None, pages: int) -> int:
    """The index of the page that was asked for by its number, or of the only one."""
    if page is None and pages > 1:
        raise SeveralPages(f"it has {pages} pages; choose one with --page", pages)
    if page is not None and not 1 <= page <= pages:
        raise InputError(f"it has no page {page}, only 1 to {pages}" if pages > 1 else "it has only one page")
    return (page or 1) - 1


def read(path: str | PathLike[str]) -> bytes:
    limit = format_of(path).max_bytes
    try:
        size = Path(path).stat().st_size
        if size > limit:
            raise InputError(f"the file has {size / 1e6:,.0f} MB; the limit for its kind is {limit / 1e6:.0f} MB")
        with open(path, "rb") as file:
            data = file.read(limit)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from error
    if not data:
        raise InputError("the file is empty")
    lfs.refuse_pointer(data)
    return data


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put a file's name or a line's number before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)  # It keeps its kind, which callers act on.
        raise
