"""What the panel shows of a part's dimensions. These are jobs for `apart.run`; only they load the kernel."""

from __future__ import annotations

import pickle
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from sketchretrieval.parts import Mesh, Part


class Offer(NamedTuple):
    dimensions: dict[str, tuple[float, str]]  # Each value, and its unit: "mm", "deg" or none.
    note: str  # How much would stay an imported shape.
    plan: bytes  # Pickled, so that passing it on needs no kernel; see `adopt`.


def offer(part: Part, asked: bool) -> Offer | None:
    """None, unless the user has `asked`, for a document that would run Python code or open other files."""
    from sketchretrieval.cad import source
    from sketchretrieval.cad.archive import Archive
    from sketchretrieval.cad.rebuild.editable import Editable, NotOneSolid
    from sketchretrieval.cad.rebuild.variables import UNITS

    if source.is_native(part) and not asked:
        archive = Archive.read(part.path)
        properties = (prop for obj in (archive.document, *archive.objects.values()) for prop in obj.properties.values())
        if archive.links_out or any(code.get("module") for prop in properties for code in prop.iter("Python")):
            return None
    try:
        editable = Editable(part, source.shown(part))
    except NotOneSolid:
        return Offer({}, "", b"")
    dimensions = {name: (value, UNITS[kind]) for name, (value, kind) in editable.variables.items()}
    return Offer(dimensions, editable.note, pickle.dumps(editable.plan) if editable.plan else b"")


def resized(part: Part, plan: bytes, dimensions: dict[str, float]) -> Mesh:
    from sketchretrieval.cad import source
    from sketchretrieval.cad.pieces import mesh_of
    from sketchretrieval.cad.rebuild.editable import Editable

    adopt(part, plan)
    return mesh_of(Editable(part, source.shown(part), dimensions).pieces)


def adopt(part: Part, plan: bytes) -> None:
    """Use in this process the plan of an offer, and so the very dimensions that were shown."""
    from sketchretrieval.cad.rebuild.editable import remember

    if plan:
        remember(part, pickle.loads(plan))
