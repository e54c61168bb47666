"""The formats that can be indexed, and the reader of each. Readers load on first use."""

import struct
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from sketchretrieval import limits
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Reading

VERSION = "1"  # Raise it when a file would read differently, so that libraries are read again.

_READERS = {
    ".fcstd": "fcstd",
    **dict.fromkeys((".step", ".stp", ".iges", ".igs", ".brep", ".brp"), "exchange"),
    **dict.fromkeys((".stl", ".obj", ".off", ".ply", ".3mf"), "meshes"),
}
SUFFIXES = frozenset(_READERS)


def wanted(path: Path) -> bool:
    """Whether to read a file, by its name. Backups (.FCStd1, .FCBak) and macOS's "._" companions are not wanted."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith("._")


def read(path: Path) -> list[Reading]:
    """The parts in a file: at least one, or an `InputError` that says why there is none.

    STEP and IGES pass through a scratch document, so inside FreeCAD's window call this on the interface thread only.
    """
    reader = _reader(path.suffix.lower())
    try:
        size = path.stat().st_size
        if not size:
            raise InputError("the file is empty")
        limits.require(size, limits.FILE_BYTES, "bytes")
        return reader(path)
    except OSError as error:
        raise InputError(f"it cannot be opened: {error.strerror or error}") from error
    except (ValueError, RuntimeError, struct.error) as error:
        raise InputError(f"it is damaged: {' '.join(str(error).split())}") from error


def _reader(suffix: str) -> Callable[[Path], list[Reading]]:
    if suffix not in _READERS:
        raise InputError(f"{suffix or 'a file with no suffix'} is not one of {', '.join(_READERS)}")
    if _READERS[suffix] != "meshes":
        try:
            import_module("FreeCAD")
        except ImportError as error:
            raise InputError(f"{suffix} files need FreeCAD, which this Python cannot import") from error
    return import_module(f"sketchretrieval.cad.read.{_READERS[suffix]}").read
