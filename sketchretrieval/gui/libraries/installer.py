"""The Install button: after the user agrees, it fetches the packages that a feature lacks."""

import threading
from collections.abc import Callable, Sequence

from PySide import QtCore, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui.widgets import Slot, ask, em, label, row, tr


class Installer(QtWidgets.QWidget):
    """Hidden until there is something to offer. `tell` gets each step, and the reason of a failure."""

    _stepped = QtCore.Signal(str)
    _ended = QtCore.Signal(str)

    def __init__(self, tell: Callable[[str], None]) -> None:
        super().__init__()
        self._tell = tell
        self._packages: Sequence[str] = ()
        self._then: Slot = lambda: None
        self._stop: threading.Event | None = None
        self.button = QtWidgets.QPushButton(tr("Install"))
        self.bar = QtWidgets.QProgressBar(textVisible=False, maximum=0, visible=False)
        self.bar.setFixedHeight(em(self, 0.4))
        self.step = label()
        self.setLayout(row((self.step, 3), (self.bar, 1), self.button))
        self.button.clicked.connect(lambda: self._stop.set() if self._stop else self._start())
        self._stepped.connect(self.step.setText, QtCore.Qt.QueuedConnection)
        self._ended.connect(self._finish, QtCore.Qt.QueuedConnection)
        self.hide()

    @property
    def busy(self) -> bool:
        return self._stop is not None

    def offer(self, packages: Sequence[str], then: Slot = lambda: None) -> None:
        """`then` takes up what was refused. With no packages, the offer is withdrawn."""
        if not self.busy:
            self._packages, self._then = packages, then
            self.setVisible(bool(packages))

    def _start(self) -> None:
        question = tr("Download {names} from PyPI into FreeCAD's folder for additional packages?")
        if ask(question.format(names=", ".join(self._packages)), tr("Install")):
            self._show(threading.Event())
            threading.Thread(target=self._install, args=(self._stop,), daemon=True).start()

    def _install(self, stop: threading.Event) -> None:
        from sketchretrieval.cad import installing

        def progress(line: str) -> None:
            if stop.is_set():
                raise InputError(tr("The installation was cancelled."))
            self._stepped.emit(line.strip()[:60])

        try:
            installing.install(self._packages, progress)
        except (InputError, OSError) as error:
            self._ended.emit(str(error))
        else:
            self._ended.emit("")

    def _finish(self, failure: str) -> None:
        packages, then = self._packages, self._then
        self._show(None)
        self._tell(failure)
        self.offer(packages if failure else (), then)
        if not failure:
            then()

    def _show(self, stop: threading.Event | None) -> None:
        self._stop = stop
        self.step.clear()
        self.bar.setVisible(self.busy)
        self.button.setText(tr("Cancel") if self.busy else tr("Install"))
