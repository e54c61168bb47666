"""One line of folders to browse: the way up, then those inside the chosen one."""

import posixpath
from collections.abc import Sequence
from functools import partial

from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.gui.libraries.page import name_of
from sketchretrieval.gui.widgets import Qt, attach_menu, entry, icon, literal, row, tip, tr
from sketchretrieval.service.requests.searching import Folder

LONGEST = 24  # Characters of a name.


class FolderBar(QtWidgets.QWidget):
    """Folders that do not fit on the line are in a menu at its end."""

    changed = QtCore.Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chosen = Folder()
        self.buttons: list[QtWidgets.QToolButton] = []
        self._inside: Sequence[Folder] = ()
        self._several = False
        self.up = _flat("", tr("Only this folder is searched. Click to go up."))
        self.up.setIcon(icon("back"))
        self.up.setToolButtonStyle(Qt.ToolButtonTextBesideIcon)
        self.up.clicked.connect(self._go_up)
        self.more = attach_menu(_flat("…", tr("More folders")), self._fill)
        self.more.setStyleSheet("QToolButton::menu-indicator { image: none }")
        self.setLayout(row(self.up, None, self.more))
        self.layout().setSpacing(0)
        self.setSizePolicy(QtWidgets.QSizePolicy.Ignored, QtWidgets.QSizePolicy.Fixed)
        self.hide()

    def choose(self, folder: Folder) -> None:
        self.chosen = folder._replace(parts=0)
        self.changed.emit()

    def show_folders(self, inside: Sequence[Folder], *, several_libraries: bool) -> None:
        self._several = several_libraries
        self.up.setText(literal(_name(self.chosen)[:LONGEST]))
        self.up.setVisible(self.chosen != Folder())
        self.setVisible(bool(inside) or self.chosen != Folder())
        if inside != self._inside:
            self._inside = inside
            for old in self.buttons:
                old.hide()
                old.deleteLater()
            self.buttons = [self._button(folder) for folder in inside[:12]]
            for at, made in enumerate(self.buttons, 1):
                self.layout().insertWidget(at, made)
        self._fit()

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        room = self.width() - self.more.sizeHint().width() - (0 if self.up.isHidden() else self.up.sizeHint().width())
        for made in self.buttons:
            room -= made.sizeHint().width()
            made.setVisible(room >= 0)
        self.more.setVisible(room < 0 or len(self._inside) > len(self.buttons))

    def _button(self, folder: Folder) -> QtWidgets.QToolButton:
        made = _flat(_name(folder)[:LONGEST], tip(_name(folder), tr("{count:,} parts").format(count=folder.parts)))
        made.setIcon(icon("libraries"))
        made.setToolButtonStyle(Qt.ToolButtonTextBesideIcon)
        made.clicked.connect(lambda: self.choose(folder))
        return made

    def _fill(self, menu: QtWidgets.QMenu) -> None:
        for folder in self._inside:
            entry(menu, f"{_name(folder)}\t{folder.parts:,}", partial(self.choose, folder))

    def _go_up(self) -> None:
        library, path, _ = self.chosen
        parent = posixpath.dirname(path)
        self.choose(Folder(library, parent) if parent or (path and self._several) else Folder())


def _name(folder: Folder) -> str:
    return posixpath.basename(folder.path) or name_of(folder.library)


def _flat(text: str, tooltip: str) -> QtWidgets.QToolButton:
    made = QtWidgets.QToolButton(text=literal(text), toolTip=tooltip, autoRaise=True)
    made.setFocusPolicy(Qt.TabFocus)
    return made
