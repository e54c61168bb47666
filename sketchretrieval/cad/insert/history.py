"""Copying a part with its history. The copy is tried in a scratch document first, so a failure costs nothing."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import FreeCAD

from sketchretrieval.cad import documents, live, source
from sketchretrieval.cad.archive import Archive
from sketchretrieval.cad.insert import repair
from sketchretrieval.cad.pieces import Piece, matrix_of, placed
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part

_REFERRERS = ("PartDesign::DressUp", "Part::FilletBase", "Part::Part2DObject", "Part::Datum")
_SETTLING = 12  # Most passes. Each settles about one more feature of a chain.


@contextmanager
def original(part: Part, frozen: bool = False) -> Iterator[Any]:
    """The part's own object, brought up to date with this FreeCAD, its document open for the time being."""
    theirs = set(FreeCAD.listDocuments())
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, documents.tidy():
        if part.document:
            document = source.open_document(part)
        else:
            # A private copy does not collide with the same file open and edited, but would lose its relative links.
            alone = not Archive.read(part.path).links_out
            path = shutil.copyfile(part.path, Path(folder, part.path.name)) if alone else part.path
            document = documents.opened(path)
        obj = document.getObject(part.object)
        if obj is None:
            raise InputError(f"this FreeCAD finds no “{part.label}” in {document.Label}")
        ours = [step for step in _needed(obj) if step.Document.Name not in theirs]
        if frozen:
            repair.freeze(ours)
        # Only in the document that they were saved in can references to old face and edge numbers be renewed.
        current = ".".join(FreeCAD.Version()[:2])
        if old := [step for step in ours if not step.Document.getProgramVersion().startswith(current)]:
            repair.modernise(old)
            if not theirs & {step.Document.Name for step in _needed(obj)}:
                _recompute(document, _needed(obj))
        yield obj


@contextmanager
def staged(part: Part, shown: Sequence[Piece], move: Any) -> Iterator[tuple[Any, bool]]:
    """The top object of a part, rebuilt alone in a scratch document and moved by `move`, and whether it is frozen.

    A part that other files drive may be out of step with them; it then keeps its history with the values that it
    was saved with. An `InputError` says why the history does not give the `shown` shape.
    """
    driven = not part.document and Archive.read(part.path).links_out
    for frozen in (False, True):
        with documents.scratch() as scratch:
            try:
                root = _rebuild(part, shown, move, scratch, frozen)
            except InputError:
                if frozen or not driven:
                    raise
                continue
            yield root, frozen
            return


def transfer(root: Any, document: Any) -> Any:
    """Copy a staged part into `document`, and return its top object there."""
    # Each after what it depends on: FreeCAD 1.0.0 cannot undo the creation of a link while its target is there.
    top = _duplicate(FreeCAD.getDependentObjects(root.Document.Objects, 1), root, document)
    copies = _needed(top)
    _settle(document, copies)
    _recompute(document, copies)
    _require_valid(copies)
    return top


def _rebuild(part: Part, shown: Sequence[Piece], move: Any, scratch: Any, frozen: bool) -> Any:
    with original(part, frozen) as obj:
        needed = _needed(obj)
        for step in needed:
            _require_workbench(step)
        root = _duplicate(needed, obj, scratch)
    if frozen:
        repair.freeze(scratch.Objects)
        for name in {step.Name for step in scratch.Objects} - {step.Name for step in _needed(root)}:
            scratch.removeObject(name)
    if root.getParentGeoFeatureGroup() is not None:
        raise InputError("its history depends on the assembly around it")
    repair.modernise(scratch.Objects)
    root = repair.embody(root)
    loose = _loose(scratch)
    _show_only(root, loose)
    if move is not None:
        if not _moves_freely(root):
            root = scratch.addObject("App::Part", "Part")
            root.Group = loose
        root.Placement = move * root.Placement
        shown = placed(shown, matrix_of(move))
    _recompute(scratch, scratch.Objects)
    _require_valid(scratch.Objects)
    if not source.same(shown, source.pieces_in(live.archive_of(scratch), root.Name)):
        raise InputError("its history now gives another shape than the one that was indexed")
    return root


def _duplicate(objects: list[Any], root: Any, document: Any) -> Any:
    """Copy `objects` together, so that their links and expressions lead to each other. Returns the copy of `root`."""
    try:
        return document.copyObject(objects, False)[objects.index(root)]
    except RuntimeError as error:
        raise InputError(f"FreeCAD cannot copy its history ({error})") from error


def _needed(obj: Any) -> list[Any]:
    """Unlike a recursive copy this includes what lies in other files, so that a copy depends on none of them."""
    return FreeCAD.getDependentObjects([obj], 0)


def _settle(document: Any, objects: list[Any]) -> None:
    """Recompute what fillets and sketches refer to, until the names of its faces and edges stop changing.

    In a new document FreeCAD renames them at each of the first few recomputes. It follows that only while the shape
    stays the same, so a fillet would otherwise lose its edge at the user's first edit.
    """
    referrers = (obj for obj in objects if any(map(obj.isDerivedFrom, _REFERRERS)))
    named = list({base for obj in referrers for base in obj.OutList if base.isDerivedFrom("Part::Feature")})
    unsettled = [obj for obj in FreeCAD.getDependentObjects(named, 0) if obj.isDerivedFrom("Part::Feature")]
    for _ in range(_SETTLING):
        before = {obj: obj.Shape.ElementMap for obj in unsettled}
        for obj in unsettled:
            obj.touch()
        if unsettled:
            document.recompute(named)
        renamed = {obj for obj in unsettled if obj.Shape.ElementMap != before[obj]}
        unsettled = [obj for obj in unsettled if obj in renamed or not renamed.isdisjoint(obj.OutListRecursive)]


def _recompute(document: Any, objects: list[Any]) -> None:
    for obj in objects:
        obj.touch()
    document.recompute([obj for obj in objects if obj.Document is document])


def _require_valid(objects: list[Any]) -> None:
    if failed := [step for step in objects if not step.isValid()]:
        cause = " ".join(failed[0].getStatusString().split())
        raise InputError(f"“{failed[0].Label}” does not recompute ({cause})")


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


def _show_only(root: Any, loose: list[Any]) -> None:
    """Show the result, whichever step or helper the author was looking at."""
    for helper in loose:
        helper.Visibility = helper is root or not hasattr(helper, "Placement")
    for body in root.Document.findObjects("PartDesign::Body"):
        for step in body.Group:
            if step.isDerivedFrom("PartDesign::Feature"):
                step.Visibility = step is body.Tip


def _moves_freely(root: Any) -> bool:
    """Whether an object stays where it is put, and keeps its shape there."""
    driven = any("Placement" in path for path, _ in root.ExpressionEngine)
    attached = getattr(root, "MapMode", "Deactivated") != "Deactivated" or root.isDerivedFrom("PartDesign::Feature")
    inside = {root, *getattr(root, "Group", ())}
    binders = (obj for obj in inside if obj.TypeId.endswith("ShapeBinder"))
    bound = any(support not in inside for binder in binders for support, _ in binder.Support)
    return not (driven or attached or bound)
