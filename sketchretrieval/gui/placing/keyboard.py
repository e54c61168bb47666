"""Keeping the keyboard in the panel, which a new view or a task panel takes some moments after an insertion."""

from collections.abc import Iterator
from contextlib import contextmanager

import FreeCADGui
from PySide import QtCore, QtWidgets

from sketchretrieval.gui.widgets import Qt

_LOOKS = 40  # One every ten milliseconds.


@contextmanager
def kept() -> Iterator[None]:
    """Give the keyboard back to the widget that had it, until the user clicks or moves on within its dock."""
    widget = QtWidgets.QApplication.focusWidget() or FreeCADGui.getMainWindow().focusWidget()
    dock = widget
    while dock is not None and not isinstance(dock, QtWidgets.QDockWidget):
        dock = dock.parentWidget()
    try:
        yield
    finally:
        if dock is not None:
            _watch(widget, dock)


def _watch(widget: QtWidgets.QWidget, dock: QtWidgets.QDockWidget) -> None:
    timer, left = QtCore.QTimer(widget, interval=10), iter(range(_LOOKS, 0, -1))

    def look() -> None:
        if QtWidgets.QApplication.mouseButtons() != Qt.NoButton or not next(left, 0):
            timer.stop()
            timer.deleteLater()
        elif (now := widget.window().focusWidget()) is None or not dock.isAncestorOf(now):
            widget.setFocus()

    timer.timeout.connect(look)
    timer.start()
    widget.setFocus()
