"""FreeCAD's selection as a signal."""

import FreeCADGui
from PySide import QtCore, QtWidgets


class SelectionWatch(QtCore.QObject):
    """Watches only while a widget shows, and signals once a burst of changes is over."""

    changed = QtCore.Signal()

    def __init__(self, widget: QtWidgets.QWidget) -> None:
        super().__init__(widget)
        timer = QtCore.QTimer(self, singleShot=True, interval=0)
        timer.timeout.connect(self.changed)
        self._observer = _Observer(timer)
        widget.installEventFilter(self)

    def eventFilter(self, widget: QtCore.QObject, event: QtCore.QEvent) -> bool:
        if event.type() in (QtCore.QEvent.Show, QtCore.QEvent.Hide):
            FreeCADGui.Selection.removeObserver(self._observer)
        if event.type() == QtCore.QEvent.Show:
            FreeCADGui.Selection.addObserver(self._observer)
            self._observer.addSelection()
        return False


class _Observer:
    def __init__(self, timer: QtCore.QTimer) -> None:
        self._timer = timer

    def addSelection(self, *_: object) -> None:
        self._timer.start()

    removeSelection = setSelection = clearSelection = addSelection
