"""One hidden original of a part in a document, and the links that are its instances."""

import hashlib
from collections.abc import Sequence

import numpy as np

from sketchretrieval.cad import live, source
from sketchretrieval.cad.aliases import Document, DocumentObject
from sketchretrieval.cad.insert import labels
from sketchretrieval.cad.insert.spot import Spot
from sketchretrieval.cad.measure import layout
from sketchretrieval.cad.pieces import Piece, mesh_of
from sketchretrieval.parts import Part

SHELF = "LibraryParts"


def key(pieces: Sequence[Piece], *wanted: object) -> str:
    """The same for the same geometry, wanted in the same way."""
    return _digest(mesh_of(pieces).vertices, *wanted)


def original(document: Document, key: str) -> DocumentObject:
    """The original that was shelved under `key`, unless it has been edited since."""
    return next((obj for obj in _shelved(document) if obj.SourceKey == key and _unedited(obj)), None)


def shelve(obj: DocumentObject, key: str) -> DocumentObject:
    """Hide a new part in the folder of originals, and return it."""
    obj.Document.recompute([obj])
    document = obj.Document
    shelf = document.getObject(SHELF)
    if shelf is None:
        shelf = document.addObject("App::DocumentObjectGroup", SHELF)
        shelf.Label = "Library parts"
    shelf.addObject(obj)
    obj.Visibility = False
    _note(obj, "SourceKey", key)
    _note(obj, "SourceStamp", _stamp(obj))
    return obj


def discard(obj: DocumentObject) -> None:
    """Delete a part with the history that serves it alone."""
    document = obj.Document
    doomed = {obj, *(step for step in obj.OutListRecursive if step.Document is document)}
    while needed := {step for step in doomed - {obj} if set(users(step)) - doomed or _is_a_part(step, doomed)}:
        doomed -= needed
    for name in [step.Name for step in sorted(doomed, key=lambda step: -len(step.OutListRecursive))]:
        if document.getObject(name) is not None:
            document.removeObject(name)


def discard_if_unused(obj: DocumentObject) -> None:
    """An original that has lost its last instance goes, unless it was edited."""
    if obj in _shelved(obj.Document) and not users(obj) and _unedited(obj):
        discard(obj)


def add(document: Document, linked: DocumentObject, part: Part) -> DocumentObject:
    link = document.addObject("App::Link", "Link")
    point_at(link, linked, part)
    return link


def point_at(link: DocumentObject, linked: DocumentObject, part: Part) -> None:
    link.LinkedObject, link.Placement = linked, linked.Placement
    labels.give(link, part.name, numbered=linked.Document is link.Document)
    source.record(link, part)


def remember(obj: DocumentObject, spot: Spot) -> None:
    """Note what a part was put on. It is text, so that no copy or reader of the part takes the host for its history."""
    _note(
        obj, "SourceSpot", f"{spot.target[0].Name} {spot.flip:d} {layout.plain(spot.target[1])}" if spot.target else ""
    )


def spot_of(obj: DocumentObject) -> Spot | None:
    """Where a part was put, if that is still there."""
    name, flip, path = (getattr(obj, "SourceSpot", "") or "  ").split(" ", 2)
    top = obj.Document.getObject(name) if name else None
    return Spot((top, path), flip=flip == "1") if top is not None and layout.selected(top, path) is not None else None


def _shelved(document: Document) -> list[DocumentObject]:
    return [obj for obj in getattr(document.getObject(SHELF), "Group", ()) if hasattr(obj, "SourceKey")]


def users(obj: DocumentObject) -> list[DocumentObject]:
    """What depends on an object, but for the folders and containers that merely hold it."""
    holders = ("App::Part", "App::DocumentObjectGroup")
    return [user for user in obj.InList if not any(map(user.isDerivedFrom, holders))]


def _is_a_part(obj: DocumentObject, doomed: set[DocumentObject]) -> bool:
    """Something that is shown in its own right, which the user may have built on."""
    held = any(obj in getattr(one, "Group", ()) for one in doomed)
    return obj.Visibility and obj.isDerivedFrom("Part::Feature") and not held


def _unedited(obj: DocumentObject) -> bool:
    return obj.SourceStamp == _stamp(obj)


def _stamp(obj: DocumentObject) -> str:
    """Of its corners and volume, where it stands."""
    shape = live.shape_of(obj)
    if shape is None:
        return ""
    points = [vertex.Point for vertex in shape.Vertexes] if hasattr(shape, "Vertexes") else shape.Topology[0]
    return _digest(np.array(points), f"{shape.Volume:.5g}")


def _digest(points: np.ndarray, *more: object) -> str:
    places = np.sort(points.reshape(-1, 3) @ (1, 2**0.5, 3**0.5)).round(3) + 0
    return hashlib.sha256(places.tobytes() + repr(more).encode()).hexdigest()[:32]


def _note(obj: DocumentObject, name: str, value: str) -> None:
    if name not in obj.PropertiesList:
        obj.addProperty("App::PropertyString", name, "Source")
        obj.setPropertyStatus(name, "Hidden")
    setattr(obj, name, value)
