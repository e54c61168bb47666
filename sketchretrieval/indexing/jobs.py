"""What the worker processes do. The heavy modules are imported in them, and not in the process that hands out work."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from sketchretrieval.cad.read import formats
from sketchretrieval.digest import file_digest
from sketchretrieval.errors import InputError
from sketchretrieval.geometry.fingerprint import Fingerprint, fingerprint
from sketchretrieval.indexing.scan import stamp_at
from sketchretrieval.methods import record
from sketchretrieval.parts import Facts, Mesh
from sketchretrieval.store import records
from sketchretrieval.store.blobs import Blob

Y_UP = (".obj", ".off", ".ply")  # The formats of computer graphics; in CAD, Z is up.


class Piece(NamedTuple):
    """A part on its way into the index, with its mesh to describe or with the stored record of a copy."""

    facts: Facts
    key: str
    fingerprint: Fingerprint
    source: Mesh | dict[str, Blob]


@dataclass
class Content:
    """A file's parts, or the reason why it has none. An empty `digest` means that it is worth trying again."""

    digest: str
    pieces: list[Piece] = field(default_factory=list)
    reason: str = ""
    linked: dict[str, str] = field(default_factory=dict)  # The stamps of the other files that its parts use.


def read(path: Path) -> Content:
    try:
        digest = file_digest(path)
    except OSError as error:
        return Content("", reason=f"it cannot be read: {error.strerror}")
    try:
        readings = formats.read(path)
    except InputError as error:
        return Content("" if isinstance(error.__cause__, OSError) else digest, reason=str(error))
    prints = [fingerprint(reading.facts, reading.mesh) for reading in readings]
    pieces = [Piece(facts, found.key, found, mesh) for (facts, mesh, *_), found in zip(readings, prints, strict=True)]
    linked = {file: stamp_at(path.parent / file) for facts, *_ in readings for file, _ in facts.uses if file}
    return Content(digest, pieces, "", linked)


def describe(mesh: Mesh, suffix: str) -> dict[str, Blob]:
    return records.encode(record.describe(mesh, up=1 if suffix.lower() in Y_UP else 2))


def main_mesh(path: Path) -> Mesh:
    """The largest part of a file that is used as a query."""
    readings = formats.read(path)
    return max(readings, key=lambda reading: (sum(reading.facts.size), reading.facts.volume)).mesh


def build_samples(folder: Path) -> None:
    if not find_spec("FreeCAD"):
        raise InputError("The sample library is made by FreeCAD, which this Python cannot import.")
    from sketchretrieval.cad import samples

    samples.build(folder)
