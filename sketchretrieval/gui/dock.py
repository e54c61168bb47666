"""The one dock. It is made on first use and stays, in every workbench, until the user closes it."""

import time
from functools import cache

import FreeCADGui
from PySide import QtCore, QtWidgets

from sketchretrieval.gui.panel import Panel
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.widgets import Qt, em, tr

RECHECK_SECONDS = 30


class Dock(QtWidgets.QDockWidget):
    def __init__(self, window: QtWidgets.QMainWindow) -> None:
        super().__init__(tr("Sketch Retrieval"), window)
        self.setObjectName("SketchRetrieval")
        self.session = Session()
        self.panel = Panel(self.session)
        self.setWidget(self.panel)
        self._checked = time.monotonic()
        if not window.restoreDockWidget(self):
            window.addDockWidget(Qt.RightDockWidgetArea, self)
            window.resizeDocks([self], [em(self, 25)], Qt.Horizontal)
        application = QtWidgets.QApplication.instance()
        application.aboutToQuit.connect(self.session.close)
        application.applicationStateChanged.connect(self._returned)

    def _returned(self, state: QtCore.Qt.ApplicationState) -> None:
        """Files tend to change while the user is in another program."""
        if state == Qt.ApplicationActive and self.isVisible() and time.monotonic() > self._checked + RECHECK_SECONDS:
            self._checked = time.monotonic()
            self.session.check()


@cache
def dock() -> Dock:
    made = Dock(FreeCADGui.getMainWindow())
    made.session.start()
    return made


def show() -> Panel:
    dock().show()
    dock().raise_()
    return dock().panel
