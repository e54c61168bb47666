"""Inserting from the window: where the user is pointing, what to ask first, and showing the result."""

from __future__ import annotations

from collections.abc import Callable
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

import FreeCAD
import FreeCADGui
from PySide import QtCore, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui.widgets import ask, covers, tr

if TYPE_CHECKING:
    from sketchretrieval.parts import Part

Say = Callable[[str], None]


class Spot(NamedTuple):
    """Where a part goes: on a face or edge, at a point, both, or (with neither) beside what exists."""

    target: tuple[Any, str] | None = None
    at: Any = None


def insert(part: Part, mode: str, say: Say, spot: Spot | None = None) -> bool:
    """Insert in one of `preferences.insert_modes`, at the selection unless a spot is given. Says why it could not."""
    from sketchretrieval.cad.insert.insert import insert as insert_part

    spot = spot or Spot(selected_spot().target)
    try:
        require_no_task()
        document = FreeCAD.ActiveDocument or FreeCAD.newDocument()
        if mode == "link" and not document.FileName and not _offer_to_save(document):
            return False
        first = not document.Objects
        as_body = mode == "body"
        inserted = insert_part(
            part, document, "shape" if as_body else mode, target=spot.target, at=spot.at, as_body=as_body, notify=say
        )
    except InputError as error:
        say(str(error))
        return False
    select(inserted)
    view = FreeCADGui.getDocument(document.Name).ActiveView
    if hasattr(view, "fitAll") and (first or spot == Spot()):  # A spot that the user pointed at is in view already.
        if first:
            view.viewIsometric()
        view.fitAll()
    return True


def open_source(part: Part, say: Say) -> None:
    from sketchretrieval.cad.insert import insert

    try:
        insert.open_source(part)
    except InputError as error:
        say(str(error))


def require_no_task() -> None:
    """An open task has an undo step of its own under way, which ours must not join."""
    edited = _edited()
    if edited is not None and edited.isDerivedFrom("Sketcher::SketchObject"):
        raise InputError(tr("Close the sketch “{name}” first: it is open for editing.").format(name=edited.Label))
    if FreeCADGui.Control.activeDialog() or (edited is not None and not edited.isDerivedFrom("App::Part")):
        raise InputError(tr("Close the open task first."))


def select(obj: Any) -> None:
    FreeCADGui.Selection.clearSelection()
    FreeCADGui.Selection.addSelection(obj)


def selected_spot() -> Spot:
    """The selected face or edge, as its top object and the path from there, with the point that was clicked."""
    for selected in FreeCADGui.Selection.getSelectionEx("", 0):
        for path, point in zip_longest(selected.SubElementNames, selected.PickedPoints):
            if path and path.rpartition(".")[2]:
                return Spot((selected.Object, path), point)
    return Spot()


def spot_at(screen: QtCore.QPoint) -> Spot | None:
    """What lies under a point of the screen in the active 3D view; None if it is outside the documents' area.

    This goes by geometry, since the widget at that point may be one of FreeCAD's transparent overlays.
    """
    area = FreeCADGui.getMainWindow().findChild(QtWidgets.QMdiArea)
    if not covers(area, screen):
        return None
    view = FreeCADGui.ActiveDocument.ActiveView if FreeCADGui.ActiveDocument else None
    widget = area.currentSubWindow() and area.currentSubWindow().findChild(QtWidgets.QGraphicsView)
    if view is None or not hasattr(view, "getObjectInfo") or not (widget and covers(widget, screen)):
        return Spot()
    local, ratio = widget.mapFromGlobal(screen), widget.devicePixelRatioF()
    pixel = round(local.x() * ratio), round((widget.height() - 1 - local.y()) * ratio)
    hit = view.getObjectInfo(pixel)
    if not hit:
        return Spot(at=view.getPoint(*pixel))
    if "ParentObject" in hit:
        target = hit["ParentObject"], hit["SubName"]
    else:
        target = FreeCAD.getDocument(hit["Document"]).getObject(hit["Object"]), hit["Component"]
    return Spot(target, FreeCAD.Vector(hit["x"], hit["y"], hit["z"]))


def _edited() -> Any:
    """The object that is open for editing, as an active Assembly is. Its view provider has no `Object` to ask."""
    window = FreeCADGui.ActiveDocument
    provider = window and window.getInEdit()
    return provider and next((obj for obj in window.Document.Objects if obj.ViewObject is provider), None)


def _offer_to_save(document: Any) -> bool:
    if ask(tr("A link can only go into a saved document. Save “{name}” now?").format(name=document.Label), tr("Save")):
        FreeCADGui.runCommand("Std_Save")
    return bool(document.FileName)
