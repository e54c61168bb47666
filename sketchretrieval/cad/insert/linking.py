"""A part as an `App::Link` to its source, whose document stays open for the link's sake."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import FreeCAD

from sketchretrieval.cad import documents, live, source
from sketchretrieval.cad.pieces import Piece
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part


def linkable(part: Part, shown: Sequence[Piece], document: Any, container: Any) -> tuple[Any, bool]:
    """The source's own object as it was saved, and whether recomputing would give it another shape."""
    if not source.is_native(part):
        raise InputError(f"only a FreeCAD document can be linked, and {part.file} is none; insert a copy")
    theirs = set(FreeCAD.listDocuments())
    drifts = not part.document and _drifts(part, shown, theirs)
    home = source.open_document(part) if part.document else documents.opened(part.path)
    unsaved = [one for one in (document, home) if not one.FileName and home is not document]
    if unsaved:
        raise InputError(f"a link between documents needs both to be saved; save “{unsaved[0].Label}” first")
    if not _shows(home, part, shown):
        raise InputError(f"“{part.label}” in the open {home.Label} is no longer the shape that was indexed")
    linked = home.getObject(part.object)
    for obj in FreeCAD.getDependentObjects([linked], 0):
        if obj is container:
            raise InputError(f"“{container.Label}” cannot hold a link to something that contains it")
        if obj.Document.Name not in theirs:
            obj.purgeTouched()  # An old file opens as touched, and would be recomputed along with the link.
    return linked, drifts


def add_link(document: Any, linked: Any) -> Any:
    link = document.addObject("App::Link", "Link")
    link.LinkedObject = linked
    link.Placement = linked.Placement
    return link


def guard(part: Part, linked: Any) -> Callable[[], None]:
    """A check, for when the link is made, that its source still has the shape that it has now.

    A new link recomputes what is due in any file that it needs, and a spreadsheet can be due without being touched.
    """
    # Step by step, since FreeCAD answers for a container from a cache.
    steps = FreeCAD.getDependentObjects([linked], 0)
    before = {step: step.Shape for step in steps if step.isDerivedFrom("Part::Feature")}

    def check() -> None:
        if not all(_alike(step.Shape, shape) for step, shape in before.items()):
            raise InputError(f"{part.file} takes another shape as soon as it is linked; insert a copy")

    return check


def _alike(one: Any, other: Any) -> bool:
    if one.isNull() or other.isNull() or one.isSame(other):
        return True
    return math.isclose(one.Area, other.Area, rel_tol=1e-4)


def _drifts(part: Part, shown: Sequence[Piece], theirs: set[str]) -> bool:
    """Tried on documents that are closed again, so never on one that the user has open."""
    with documents.tidy():
        home = documents.opened(part.path)
        obj = home.getObject(part.object)
        needed = FreeCAD.getDependentObjects([obj], 0) if obj else []
        if any(step.Document.Name in theirs for step in needed) or not any("Touched" in step.State for step in needed):
            return False
        home.recompute([obj])
        return not _shows(home, part, shown)


def _shows(home: Any, part: Part, shown: Sequence[Piece]) -> bool:
    return source.same(shown, source.pieces_in(live.archive_of(home), part.object))
