"""Reusing a feature: the wait for a click on the user's Body, the preview there, and turning and placing it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import FreeCADGui
from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.cad.aliases import DocumentObject, Placement, Vector
from sketchretrieval.errors import InputError
from sketchretrieval.gui.part.wires import Wires
from sketchretrieval.gui.placing import inserting, pointing
from sketchretrieval.gui.widgets import Keys, box, button, column, label, row, sentence, tr

if TYPE_CHECKING:
    from sketchretrieval.cad.reuse.recognised import Recognised
    from sketchretrieval.cad.reuse.recorded import Recorded
    from sketchretrieval.cad.reuse.seat import Seat
    from sketchretrieval.geometry.feature import Listed
    from sketchretrieval.parts import Part

CENTRE = 0.1  # A click this near to a flat face's middle, as a share of its diagonal, means the middle.


class _Click(NamedTuple):
    body: DocumentObject
    name: str  # Of a face or edge of the Body's tip.
    point: Vector | None  # In the Body's coordinates.
    frame: Placement  # Of the Body, or of the link to it that was clicked, in the view.
    shape: int  # The hash of the tip's shape, to tell whether it has been edited since.


class Reusing(QtWidgets.QWidget):
    grown = QtCore.Signal()

    def __init__(self, part: Part, say: inserting.Say) -> None:
        super().__init__()
        self._part, self._say = part, say
        self._row: Listed | None = None
        self._recorded: Recorded | None = None
        self._click: _Click | None = None
        self._observer, self.wires = _Selection(self._picked), Wires()
        self.button = QtWidgets.QPushButton(tr("Reuse this feature"), checkable=True, enabled=False)
        self.button.setToolTip(tr("Rebuild it, still editable, on your own Body"))
        self.prompt = label(bold=True)
        self.turn = QtWidgets.QDoubleSpinBox(
            accessibleName=tr("Turn"),
            prefix=tr("Turn "),
            suffix="°",
            decimals=1,
            minimum=-360,
            maximum=360,
        )
        self.place = button(tr("Place it"), self._place, tr("Add it to the Body (Enter)"))
        self._controls = box(row((self.turn, 1), (self.place, 1)))
        self.setLayout(column(self.button, self.prompt, self._controls))
        self.prompt.hide()
        self._controls.hide()
        self.button.toggled.connect(self._wait)
        self.button.clicked.connect(lambda: self._picked())
        self.turn.valueChanged.connect(lambda: self._preview())
        Keys(self.turn, {"Return": self._place, "Esc": self.button.toggle})

    def choose(self, chosen: Listed | None) -> None:
        self._row, self._recorded = chosen, None
        self.button.setEnabled(chosen is not None)
        self._preview()

    def hideEvent(self, event: QtGui.QHideEvent) -> None:
        self.button.setChecked(False)

    def _wait(self, waiting: bool) -> None:
        """The selection is watched only for as long as a place is awaited."""
        (FreeCADGui.Selection.addObserver if waiting else FreeCADGui.Selection.removeObserver)(self._observer)
        self._click = None
        self.turn.setValue(0)
        self._preview()

    def _picked(self) -> None:
        target, point, *_ = pointing.selected_spot()
        if not (self.button.isChecked() and target):
            return
        FreeCADGui.Selection.clearSelection()  # So that the same face can be clicked again.
        self._say("")
        top, path = target
        owners = [obj.getLinkedObject() for obj in top.getSubObjectList(path)]
        body = next((obj for obj in owners[::-1] if obj.isDerivedFrom("PartDesign::Body")), None)
        self._click = None
        if body is None or body.Tip is None:
            self._say(tr("That is not a face of a PartDesign Body."))
        elif owners[-1] not in (body, body.Tip):
            self._say(tr("Click the last feature of the Body, “{name}”.").format(name=body.Tip.Label))
        else:
            name = path.rpartition(".")[2]
            seen, own = top.getSubObject(path), body.Tip.Shape.getElement(name)
            frame = seen.Placement * own.Placement.inverse()
            flat = seen.Faces and seen.findPlane()
            if point and flat and seen.CenterOfMass.distanceToPoint(point) < CENTRE * seen.BoundBox.DiagonalLength:
                point = None
            local = None if point is None else frame.inverse().multVec(point)
            self._click = _Click(body, name, local, frame, body.Tip.Shape.hashCode())
        self._preview()
        self.turn.setFocus()

    def _preview(self) -> None:
        self.wires.hide()
        try:
            if self._click and self._row:
                what, seat = self._plan(self._click, self._row)
                self.wires.show(what.lines(seat), self._click.frame)
                self.turn.setSingleStep(180 if seat.cylinder else 15)
        except InputError as error:
            self._click = None
            self._say(sentence(str(error)))
        blend = self._row and self._row.kind in ("chamfer", "round")
        first = tr("Now click an edge or a face of your Body.") if blend else tr("Now click its place on your Body.")
        self.prompt.setText(tr("Click again to move it.") if self._click else first)
        self.prompt.setVisible(self.button.isChecked())
        self._controls.setVisible(self._click is not None)
        if self.button.isChecked():
            QtCore.QTimer.singleShot(0, self.grown.emit)  # Once the page has made room.

    def _place(self) -> None:
        from sketchretrieval.cad.reuse.reuse import build

        if not (self._click and self._row):
            return
        self._say("")
        try:
            inserting.require_no_task()
            new = build(self._part, *self._plan(self._click, self._row), self._say)
        except InputError as error:
            self._say(sentence(str(error)))
            return
        self.button.setChecked(False)
        inserting.select(new)

    def _plan(self, click: _Click, chosen: Listed) -> tuple[Recorded | Recognised, Seat]:
        """The history serves wherever it can, which is on a flat face."""
        from sketchretrieval.cad.reuse.recognised import Recognised
        from sketchretrieval.cad.reuse.recorded import Recorded
        from sketchretrieval.cad.reuse.seat import Seat

        try:
            unchanged = click.body.Tip is not None and click.body.Tip.Shape.hashCode() == click.shape
        except ReferenceError:  # It has been deleted, or its document closed.
            unchanged = False
        if not unchanged:
            raise InputError(tr("The Body has changed since you clicked it. Click the place again."))
        seat = Seat(click.body, click.name, click.point, self.turn.value())
        if chosen.feature and not (chosen.operation and seat.flat and chosen.feature.section is None):
            return Recognised(chosen.feature), seat
        self._recorded = self._recorded or Recorded(self._part, chosen.operation)
        return self._recorded, seat


class _Selection:
    def __init__(self, picked: Callable[[], None]) -> None:
        self._picked = picked

    def addSelection(self, *_: object) -> None:
        QtCore.QTimer.singleShot(0, self._picked)  # The selection must not change while FreeCAD is still making it.
