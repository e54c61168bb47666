"""The formats that can be indexed, and the reader of each. Readers load on first use."""

import struct
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from sketchretrieval import lfs, limits
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Reading

VERSION = "2"  # Raise it when a file would read differently, so that libraries are read again.

MESHES = (".stl", ".obj", ".off", ".ply", ".3mf")
_READERS = {
    ".fcstd": "fcstd",
    **dict.fromkeys((".step", ".stp", ".stpz", ".iges", ".igs", ".brep", ".brp"), "exchange"),
    **dict.fromkeys(MESHES, "meshes"),
}
SUFFIXES = frozenset(_READERS)


class MissingLink(InputError):
    """A file has no part for want of what other files should hold. It is worth reading again when they change."""

    code = "missing link"

    def __init__(self, message: str, files: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.files = files  # All that it links to, relative to its folder.


def wanted(path: Path) -> bool:
    """Whether to read a file, by its name. Backups (.FCStd1, .FCBak) and macOS's "._" companions are not wanted."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith("._")


def read(path: Path) -> list[Reading]:
    """The parts in a file: at least one, or an `InputError` that says why there is none.

    STEP and IGES pass through a scratch document, so inside FreeCAD's window call this on the interface thread only.
    """
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        raise InputError(f"{suffix or 'a file with no suffix'} is not one of {', '.join(_READERS)}")
    try:
        size = path.stat().st_size
        if not size:
            raise InputError("the file is empty")
        limits.require(size, limits.FILE_BYTES, "bytes")
        with open(path, "rb") as file:
            lfs.refuse_pointer(file.read(lfs.HEAD))
        return _reader(suffix)(path)
    except OSError as error:
        raise InputError(f"it cannot be opened: {error.strerror or error}") from error
    except (ValueError, RuntimeError, struct.error) as error:
        raise InputError(f"it is damaged: {' '.join(str(error).split())}") from error


def _reader(suffix: str) -> Callable[[Path], list[Reading]]:
    if _READERS[suffix] != "meshes":
        try:
            import_module("FreeCAD")
        except ImportError as error:
            raise InputError(f"{suffix} files need FreeCAD, which this Python cannot import") from error
    return import_module(f"sketchretrieval.cad.read.{_READERS[suffix]}").read
