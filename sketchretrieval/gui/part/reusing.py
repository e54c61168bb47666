"""Reusing one feature of a match: the list of its features, and the wait for the face to rebuild it on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import FreeCADGui
from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui.placing import inserting
from sketchretrieval.gui.widgets import Qt, column, em, label, tip, tr
from sketchretrieval.service.requests.part import Features

if TYPE_CHECKING:
    from sketchretrieval.parts import Part

ROWS = 6
CENTRE = 0.1  # A click this near to a face's middle, as a share of its diagonal, means the middle.


class FeatureList(QtWidgets.QWidget):
    def __init__(self, say: inserting.Say) -> None:
        super().__init__()
        self._say = say
        self._part: Part | None = None
        self._observer = _Selection(self._picked)
        self.list = QtWidgets.QListWidget(accessibleName=tr("Features"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.button = QtWidgets.QPushButton(tr("Reuse this feature"), checkable=True)
        self.button.setToolTip(tr("Rebuild it, still editable, on a flat face of your own Body"))
        self.prompt = label(tr("Now click its place on a flat face of your Body."), bold=True)
        self.setLayout(column(label(tr("Features"), bold=True), self.list, self.button, self.prompt))
        self.prompt.hide()
        self.button.toggled.connect(self._wait)
        self.button.clicked.connect(lambda: self._picked())
        self.list.currentRowChanged.connect(lambda row: self.button.setEnabled(row >= 0))

    def show_features(self, part: Part, found: Features) -> None:
        self._part = part
        self.list.clear()
        for feature in found.features:
            item = QtWidgets.QListWidgetItem(feature.label, self.list)
            item.setIcon(QtGui.QIcon(f":/icons/PartDesign_{feature.kind.title()}.svg"))
            item.setData(Qt.UserRole, feature.name)
            item.setToolTip(tip(feature.label))
        self.list.setCurrentRow(-1 if found.drawn is None else found.drawn)
        self.button.setEnabled(found.drawn is not None)
        rows = min(ROWS, len(found.features))
        self.list.setFixedHeight(rows * max(0, self.list.sizeHintForRow(0)) + em(self, 0.6))
        self.setVisible(bool(found.features))

    def hideEvent(self, event: QtGui.QHideEvent) -> None:
        self.button.setChecked(False)

    def _wait(self, waiting: bool) -> None:
        """The selection is watched only for as long as a face is awaited."""
        self.prompt.setVisible(waiting)
        (FreeCADGui.Selection.addObserver if waiting else FreeCADGui.Selection.removeObserver)(self._observer)

    def _picked(self) -> None:
        from sketchretrieval.cad.reuse.reuse import reuse

        element, point = inserting.selected_spot()
        if not (self.button.isChecked() and self._part and element):
            return
        self.button.setChecked(False)
        self._say("")
        top, path = element
        face = path.rpartition(".")[2]
        try:
            inserting.require_no_task()
            bodies = [obj for obj in top.getSubObjectList(path) if obj.isDerivedFrom("PartDesign::Body")]
            if not bodies or not face.startswith("Face"):
                raise InputError(tr("That is not a face of a PartDesign Body."))
            surface = top.getSubObject(path)
            if point is None or point.distanceToPoint(surface.CenterOfMass) < CENTRE * surface.BoundBox.DiagonalLength:
                point = None
            name = self.list.currentItem().data(Qt.UserRole)
            inserting.select(reuse(self._part, name, bodies[-1], face, at=point, notify=self._say))
        except InputError as error:
            FreeCADGui.Selection.clearSelection()
            self._say(str(error))


class _Selection:
    def __init__(self, picked: object) -> None:
        self._picked = picked

    def addSelection(self, *_: object) -> None:
        QtCore.QTimer.singleShot(0, self._picked)  # The document must not change while FreeCAD is still selecting.
