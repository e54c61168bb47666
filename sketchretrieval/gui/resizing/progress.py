"""Progress with a Cancel button, for work that changes a document and so must stay on the window's thread."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import FreeCADGui
from PySide import QtCore, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui.widgets import Qt, tr

_QUIET = 0.5  # Seconds before a dialog is worth showing.
_STEPS = 100


@contextmanager
def watched(text: str) -> Iterator[Callable[[float], None]]:
    """A function to call often with the share that is done. After Cancel it raises an `InputError`.

    Meanwhile the window is drawn, but takes no other input.
    """
    dialog = QtWidgets.QProgressDialog("", tr("Cancel"), 0, _STEPS, FreeCADGui.getMainWindow())
    dialog.setLabel(QtWidgets.QLabel(text, textFormat=Qt.PlainText))
    dialog.setWindowTitle(tr("Sketch Retrieval"))
    dialog.setWindowModality(Qt.ApplicationModal)
    dialog.reset()  # Stops the timer by which it would show itself.
    start = time.monotonic()

    def progress(share: float) -> None:
        if time.monotonic() - start > _QUIET and not dialog.wasCanceled():
            dialog.show()
            dialog.setValue(min(round(share * _STEPS), _STEPS - 1))
        events = QtCore.QEventLoop.AllEvents if dialog.isVisible() else QtCore.QEventLoop.ExcludeUserInputEvents
        QtCore.QCoreApplication.processEvents(events)
        if dialog.wasCanceled():
            raise InputError(tr("Cancelled: nothing was changed."))

    try:
        yield progress
    finally:
        dialog.reset()
        dialog.hide()
        dialog.deleteLater()
