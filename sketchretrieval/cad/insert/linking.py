"""A part as an `App::Link` to its source, whose document stays open for the link's sake."""

from collections.abc import Callable, Sequence

import FreeCAD

from sketchretrieval.cad import documents, source
from sketchretrieval.cad.aliases import Document, DocumentObject
from sketchretrieval.cad.pieces import Piece
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part


def linkable(
    part: Part, shown: Sequence[Piece], document: Document, container: DocumentObject
) -> tuple[DocumentObject, bool]:
    """The source's own object as it was saved, and whether recomputing would give it another shape."""
    if not source.is_native(part):
        raise InputError(f"only a FreeCAD document can be linked, and {part.file} is none; insert a copy")
    theirs = set(FreeCAD.listDocuments())
    drifts = not part.document and _drifts(part, shown, theirs)
    home = source.open_document(part) if part.document else documents.opened(part.path)
    unsaved = [one for one in (document, home) if not one.FileName and home is not document]
    if unsaved:
        raise InputError(f"a link between documents needs both to be saved; save “{unsaved[0].Label}” first")
    linked = source.object_in(home, part)
    if not source.same(shown, source.displayed(linked)):
        raise InputError(f"“{part.label}” in the open {home.Label} is no longer the shape that was indexed")
    for obj in FreeCAD.getDependentObjects([linked], 0):
        if obj is container:
            raise InputError(f"“{container.Label}” cannot hold a link to something that contains it")
        if getattr(obj, "SourceObject", None) and getattr(obj, "LinkedObject", obj) is None:
            raise InputError(f"“{obj.Label}” shows nothing without the Assembly4 workbench; insert a copy")
        if obj.Document.Name not in theirs:
            obj.purgeTouched()  # An old file opens as touched, and would be recomputed along with the link.
    return linked, drifts


def guard(part: Part, linked: DocumentObject) -> Callable[[], None]:
    """A check, for when the link is made, that its source still has the shape that was shown.

    A new link recomputes what is due in any file that it needs, and a spreadsheet can be due without being touched.
    """
    steps = FreeCAD.getDependentObjects([linked], 0)
    shapes = {step: step.Shape for step in steps if step.isDerivedFrom("Part::Feature") and not step.Shape.isNull()}
    # A link or a container has no shape of its own to watch.
    is_simple = all(
        step in shapes or not hasattr(step, "Placement") or step.getParentGeoFeatureGroup() in shapes for step in steps
    )

    def check() -> None:
        if is_simple and all(shape.isSame(step.Shape) for step, shape in shapes.items()):
            return
        if not source.same(source.shown(part), source.displayed(linked)):
            raise InputError(f"{part.file} takes another shape as soon as it is linked; insert a copy")

    return check


def _drifts(part: Part, shown: Sequence[Piece], theirs: set[str]) -> bool:
    """Tried on documents that are closed again, so never on one that the user has open."""
    with documents.tidy():
        obj = source.object_in(documents.opened(part.path), part)
        steps = FreeCAD.getDependentObjects([obj], 0)
        if any(step.Document.Name in theirs for step in steps):
            return False
        for step in steps:
            if step.ExpressionEngine and any(other.Document is not step.Document for other in step.OutList):
                step.touch()  # The other file may have been saved since.
        if not any("Touched" in step.State for step in steps):
            return False
        obj.Document.recompute([obj])
        return not source.same(shown, source.displayed(obj))
