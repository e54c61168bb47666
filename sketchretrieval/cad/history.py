"""Copying a part with its history. The copy is tried in a scratch document first, so a failure costs nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import FreeCAD

from sketchretrieval.cad import documents, live, source
from sketchretrieval.cad.archive import Archive
from sketchretrieval.cad.pieces import Piece, matrix_of, placed
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part


@contextmanager
def original(part: Part) -> Iterator[Any]:
    """The part's own object, with its document open for the time being."""
    with documents.tidy():
        document = source.open_document(part) if part.document else documents.opened(part.path)
        obj = document.getObject(part.object)
        if obj is None:
            raise InputError(f"this FreeCAD finds no “{part.label}” in the open {document.Label}")
        yield obj


def stage(part: Part, shown: Sequence[Piece], move: Any, scratch: Any) -> Any:
    """Rebuild a part in the empty document `scratch`, moved by `move`, and return its top object.

    An `InputError` says why the history does not give the `shown` shape.
    """
    with original(part) as obj:
        # Unlike a recursive copy this includes what lies in other files, so the copy depends on none of them.
        needed = FreeCAD.getDependentObjects([obj], 0)
        for step in needed:
            _require_workbench(step)
        root = duplicate(needed, obj, scratch)
    if root.getParentGeoFeatureGroup() is not None:
        raise InputError("its history depends on the assembly around it")
    loose = _loose(scratch)
    for helper in loose:
        helper.Visibility = helper is root or not hasattr(helper, "Placement")
    if move is not None:
        if not _moves_freely(root):
            root = scratch.addObject("App::Part", "Part")
            root.addObjects(loose)
        root.Placement = move * root.Placement
        shown = placed(shown, matrix_of(move))
    for step in scratch.Objects:
        step.touch()
    scratch.recompute()
    if failed := [step for step in scratch.Objects if not step.isValid()]:
        cause = " ".join(failed[0].getStatusString().split())
        raise InputError(f"“{failed[0].Label}” does not recompute ({cause})")
    if not source.same(shown, source.pieces_in(live.archive_of(scratch), root.Name)):
        raise InputError("its history now gives another shape than the one that was indexed")
    return root


def duplicate(objects: list[Any], root: Any, document: Any) -> Any:
    """Copy `objects` together, so that their links and expressions lead to each other. Returns the copy of `root`."""
    try:
        return document.copyObject(objects, False)[objects.index(root)]
    except RuntimeError as error:
        raise InputError(f"FreeCAD cannot copy its history ({error})") from error


def _require_workbench(obj: Any) -> None:
    """An object whose module could not be imported keeps its shape, but has lost the code that would recompute it."""
    if getattr(obj, "Proxy", True) is None and obj.Document.FileName:
        saved = Archive.read(Path(obj.Document.FileName)).objects.get(obj.Name)
        if saved and (module := saved.text("Proxy", "module")):
            raise InputError(f"“{obj.Label}” needs a workbench that is not installed (its module is {module})")


def _loose(document: Any) -> list[Any]:
    """The objects that no Body, container or link array holds."""
    lists = ("Group", "ElementList", "OriginFeatures")
    held = {member for obj in document.Objects for name in lists for member in getattr(obj, name, ())}
    return [obj for obj in document.Objects if obj not in held and not obj.isDerivedFrom("App::Origin")]


def _moves_freely(root: Any) -> bool:
    """Whether an object stays where it is put, and keeps its shape there."""
    driven = any("Placement" in path for path, _ in root.ExpressionEngine)
    attached = getattr(root, "MapMode", "Deactivated") != "Deactivated" or root.isDerivedFrom("PartDesign::Feature")
    inside = {root, *getattr(root, "Group", ())}
    binders = (obj for obj in inside if obj.TypeId.endswith("ShapeBinder"))
    bound = any(support not in inside for binder in binders for support, _ in binder.Support)
    return not (driven or attached or bound)
