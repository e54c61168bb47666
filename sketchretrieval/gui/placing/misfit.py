"""The question before a part goes where it does not fit."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import FreeCADGui
from PySide import QtWidgets

from sketchretrieval.gui.widgets import Qt, tr
from sketchretrieval.service.requests.fitting import GetFittingSize

if TYPE_CHECKING:
    from sketchretrieval.geometry.site import Site
    from sketchretrieval.parts import Match, Part

Call = Callable[..., object]  # `Connection.call`


def choose(part: Part, why: str, site: Site | None, call: Call | None) -> Part | None:
    """The size of its family that fits, or the part itself after all, or None. The offer comes when it is found."""
    dialog = QtWidgets.QMessageBox(FreeCADGui.getMainWindow())
    dialog.setWindowTitle(tr("Sketch Retrieval"))
    dialog.setIcon(QtWidgets.QMessageBox.Warning)
    dialog.setTextFormat(Qt.PlainText)
    text = tr("“{name}” does not fit there: {why}.").format(name=part.name, why=why)
    dialog.setText(text)
    choices = {dialog.addButton(tr("Insert it anyway"), QtWidgets.QMessageBox.DestructiveRole): part}
    dialog.setDefaultButton(dialog.addButton(QtWidgets.QMessageBox.Cancel))

    def offer(match: Match | None) -> None:
        if match and choices:
            dialog.setText(text + "\n\n" + tr("“{name}” does: {why}.").format(name=match.part.name, why=match.reason))
            button = dialog.addButton(tr("Insert the size that fits"), QtWidgets.QMessageBox.AcceptRole)
            choices[button] = match.part
            dialog.setDefaultButton(button)
            button.setFocus()

    if site and call:
        call(GetFittingSize(part, site), done=offer)
    dialog.exec_()
    chosen = choices.get(dialog.clickedButton())
    choices.clear()
    dialog.deleteLater()
    return chosen
