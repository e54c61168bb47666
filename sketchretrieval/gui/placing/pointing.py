"""What the user has selected, and what lies under the pointer."""

from __future__ import annotations

from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import FreeCAD
import FreeCADGui
from PySide import QtCore, QtWidgets

from sketchretrieval.cad.aliases import DocumentObject, Vector
from sketchretrieval.cad.insert.spot import Spot
from sketchretrieval.errors import InputError
from sketchretrieval.gui.widgets import covers, tr

if TYPE_CHECKING:
    from sketchretrieval.geometry.site import Site

View: TypeAlias = Any  # FreeCADGui.View3DInventor
_SLACK = 5  # Pixels by which the pointer may miss a hole.


class Ray(NamedTuple):
    """A line of sight in the 3D view."""

    picked: Spot  # The face or edge that it meets, or else a point in mid-air.
    point: Vector
    way: Vector
    slack: float  # In millimetres.


def select(*objects: DocumentObject) -> None:
    FreeCADGui.Selection.clearSelection()
    for obj in objects:
        FreeCADGui.Selection.addSelection(obj)


def selected_spot() -> Spot:
    """The selected face or edge, as its top object and the path from there, with the point that was clicked."""
    for selected in FreeCADGui.Selection.getSelectionEx("", 0):
        for path, point in zip_longest(selected.SubElementNames, selected.PickedPoints):
            if path and path.rpartition(".")[2]:
                return Spot((selected.Object, path), point)
    return Spot()


def selected_parts() -> list[DocumentObject]:
    """The inserted parts that are selected, whole or by a face or edge."""
    chains = (
        selected.Object.getSubObjectList(path)
        for selected in FreeCADGui.Selection.getSelectionEx("", 0)
        for path in selected.SubElementNames or [""]
    )
    parts = (next((obj for obj in chain if "SourceFile" in obj.PropertiesList), None) for chain in chains)
    return [obj for obj in dict.fromkeys(parts) if obj is not None and obj.Document is FreeCAD.ActiveDocument]


def selected_target() -> Spot:
    """The selected face or edge or else, for whole parts or several, what they were put on."""
    from sketchretrieval.cad.insert import instances

    parts, spot = selected_parts(), Spot(selected_spot().target)
    return (instances.spot_of(parts[0]) or spot) if parts and (len(parts) > 1 or not spot.target) else spot


def selected_site() -> Site:
    """The site at `selected_target`. An `InputError` says what to select."""
    from sketchretrieval.cad.measure.sites import site_of

    target = selected_target().target
    try:
        if target:
            return site_of(*target, without=selected_parts() if target != selected_spot().target else ())
    except InputError:
        pass
    raise InputError(tr("First select a hole, a shaft, a nut's pocket, or a face with holes."))


def active_view() -> tuple[View, QtWidgets.QWidget]:
    """The active view and its widget. Either may be None."""
    window = _area().currentSubWindow()
    view = FreeCADGui.ActiveDocument.ActiveView if FreeCADGui.ActiveDocument else None
    return view, window and window.findChild(QtWidgets.QGraphicsView)


def ray_at(screen: QtCore.QPoint) -> Ray | None:
    """Through a point of the screen in the active 3D view.

    This goes by geometry, since the widget at that point may be one of FreeCAD's transparent overlays.
    """
    view, widget = active_view()
    if view is None or not hasattr(view, "getObjectInfo") or not (widget and covers(widget, screen)):
        return None
    local, ratio = widget.mapFromGlobal(screen), widget.devicePixelRatioF()
    x, y = round(local.x() * ratio), round((widget.height() - 1 - local.y()) * ratio)
    point, way = view.getPoint(x, y), view.getViewDirection()
    if view.getCameraType() == "Perspective":
        way = (point - view.viewPosition().Base).normalize()
    slack = point.distanceToPoint(view.getPoint(x + round(_SLACK * ratio), y))
    hit = view.getObjectInfo((x, y))
    if not hit:
        return Ray(Spot(at=tuple(point)), point, way, slack)
    if "ParentObject" in hit:
        target = hit["ParentObject"], hit["SubName"]
    else:
        target = FreeCAD.getDocument(hit["Document"]).getObject(hit["Object"]), hit["Component"]
    return Ray(Spot(target, (hit["x"], hit["y"], hit["z"])), point, way, slack)


def spot_at(screen: QtCore.QPoint) -> Spot | None:
    """What lies under a point of the screen; None if it is outside the documents' area."""
    if not covers(_area(), screen):
        return None
    return ray.picked if (ray := ray_at(screen)) else Spot()


def _area() -> QtWidgets.QMdiArea:
    return FreeCADGui.getMainWindow().findChild(QtWidgets.QMdiArea)
