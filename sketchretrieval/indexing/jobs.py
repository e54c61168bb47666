"""What the worker processes do. The heavy modules are imported in them, and not in the process that hands out work."""

from pathlib import Path

from sketchretrieval.cad.read import formats
from sketchretrieval.digest import file_digest
from sketchretrieval.errors import InputError
from sketchretrieval.geometry.fingerprint import fingerprint
from sketchretrieval.indexing.scan import stamp_at
from sketchretrieval.methods import record
from sketchretrieval.packages import is_present
from sketchretrieval.parts import Mesh, Reading
from sketchretrieval.store import packs, records
from sketchretrieval.store.blobs import Blob
from sketchretrieval.store.content import Content, NewPart
from sketchretrieval.store.database import Store

Y_UP = (".obj", ".off", ".ply")  # The formats of computer graphics; in CAD, Z is up.


def read(path: Path) -> Content:
    try:
        digest = file_digest(path)
    except OSError as error:
        return Content("", reason=f"it cannot be read: {error.strerror}")
    try:
        readings = formats.read(path)
    except InputError as error:
        missing = {file: stamp_at(path.parent / file) for file in getattr(error, "files", ())}
        return Content("" if isinstance(error.__cause__, OSError) else digest, reason=str(error), linked=missing)
    parts = list(map(_new_part, readings))
    linked = {file: stamp_at(path.parent / file) for facts, *_ in readings for file, _ in facts.uses if file}
    return Content(digest, parts, "", linked)


def _new_part(reading: Reading) -> NewPart:
    found = fingerprint(reading.facts, reading.mesh, reading.patches)
    return NewPart(reading.facts, found.key, found, {}, reading.mesh)


def describe(mesh: Mesh, suffix: str, stored: dict[str, Blob]) -> dict[str, Blob]:
    """The arrays of the descriptors that `stored` lacks."""
    known = records.decode(stored)
    whole = record.describe(mesh, 1 if suffix.lower() in Y_UP else 2, known)
    return records.encode({name: array for name, array in whole.items() if name not in known})


def pack(folder: Path) -> None:
    packs.build(Store(folder))


def main_mesh(path: Path) -> Mesh:
    """The largest part of a file that is used as a query."""
    readings = formats.read(path)
    return max(readings, key=lambda reading: (sum(reading.facts.size), reading.facts.volume)).mesh


def build_samples(folder: Path) -> None:
    if not is_present("FreeCAD"):
        raise InputError("The sample library is made by FreeCAD, which this Python cannot import.")
    from sketchretrieval.cad import samples

    samples.build(folder)
