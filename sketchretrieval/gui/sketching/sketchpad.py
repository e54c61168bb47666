"""The canvas with its tools, and the ways to fill it other than drawing."""

from functools import partial

import FreeCADGui
from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui.libraries.welcome import pip_command
from sketchretrieval.gui.results.options import Options
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.sketching.canvas import Canvas, draw_centred
from sketchretrieval.gui.widgets import Keys, attach_menu, box, colours, column, em, entry, row, tool, tr
from sketchretrieval.service.drawing import Drawing, normalised
from sketchretrieval.service.protocol import Refusal
from sketchretrieval.service.requests import drawings
from sketchretrieval.service.requests.profiles import RecentDrawings
from sketchretrieval.sketch.files import SUFFIXES

OPENCV = "opencv-python-headless"
HISTORY = 12
HISTORY_COLUMNS = 4


class Sketchpad(QtWidgets.QWidget):
    replaced = QtCore.Signal()  # A new query is about to take the place of the drawing.

    def __init__(self, session: Session, options: Options) -> None:
        super().__init__()
        self._session = session
        self.earlier: list[Drawing] = []
        self.canvas = Canvas()
        self.eraser = tool("eraser", tr("Eraser (E, or the right mouse button)"), checkable=True)
        self.undo = tool("undo", tr("Undo (Ctrl+Z)"), self.canvas.undo)
        self.redo = tool("redo", tr("Redo (Ctrl+Y)"), self.canvas.redo)
        self.clear = tool("clear", tr("Clear the sketch (Del)"), partial(self.load, ()))
        self.detail = tool(
            "detail", tr("Detail mode: draw one feature, find the parts that have it (D)"), checkable=True
        )
        self.sources = attach_menu(tool("picture", tr("Search by a picture or a Sketcher sketch")), self._fill_sources)
        self.history = attach_menu(tool("history", tr("Earlier sketches")), self._fill_history)
        self.options = attach_menu(tool("options", tr("Method, profile and preferences")), options.fill)
        tools = row(
            self.eraser, self.undo, self.redo, self.clear, None, self.detail, self.sources, self.history, self.options
        )
        tools.setSpacing(0)
        self.setStyleSheet("QToolButton::menu-indicator { image: none; width: 0 }")
        self.setLayout(column(tools, (self.canvas, 1)))
        self.eraser.toggled.connect(self.canvas.set_erasing)
        self.canvas.changed.connect(self._enable)
        session.started.connect(partial(self._recall, options))
        self._enable()
        Keys(
            self.canvas,
            {
                "E": self.eraser.toggle,
                "D": self.detail.toggle,
                "Del": self.clear.click,
                "Backspace": self.clear.click,
                "Ctrl+Z": self.canvas.undo,
                "Ctrl+Y": self.canvas.redo,
                "Ctrl+Shift+Z": self.canvas.redo,
                "Ctrl+O": self.open,
                "Ctrl+V": self.paste,
            },
        )

    def load(self, drawing: Drawing) -> None:
        """Start a new query."""
        self.remember(self.canvas.ink.drawing)
        self.eraser.setChecked(False)
        self.replaced.emit()
        self.canvas.load(drawing)
        self.canvas.setFocus()

    def remember(self, *drawings: Drawing) -> None:
        """Put drawings at the head of the history."""
        self.earlier = list(dict.fromkeys([*filter(None, map(normalised, drawings)), *self.earlier]))[:HISTORY]

    def open(self) -> None:
        kinds = tr("Pictures and sketches") + " ({})".format(" ".join(f"*{suffix}" for suffix in SUFFIXES))
        path, _ = QtWidgets.QFileDialog.getOpenFileName(self, tr("Search by a picture"), "", kinds)
        if path:
            self._read(drawings.ReadFile(path))

    def paste(self) -> None:
        if not self.take(QtWidgets.QApplication.clipboard().mimeData()):
            self._session.say(tr("The clipboard holds no picture."))

    def take(self, data: QtCore.QMimeData | None) -> bool:
        """Search by what was pasted or dropped, if it is a file or a picture."""
        if data is None or not accepts(data):
            return False
        if files := _files(data):
            self._read(drawings.ReadFile(files[0]))
        elif data.hasFormat("image/svg+xml"):
            self._read(drawings.ReadSvg(bytes(data.data("image/svg+xml").data())))
        else:
            image = QtGui.QImage(data.imageData()).convertToFormat(QtGui.QImage.Format_RGBA8888)
            self._read(
                drawings.ReadPixels(image.width(), image.height(), b"" if image.isNull() else bytes(image.constBits()))
            )
        return True

    def use_selected_sketch(self) -> None:
        from sketchretrieval.cad import live

        try:
            strokes = live.strokes_of(selected_sketch())
        except InputError as error:
            self._session.say(str(error))
        else:
            self._read(drawings.ReadStrokes(strokes))

    def _read(self, request: drawings.Read) -> None:
        self._session.connection.call(request, done=self.load, refused=self._unreadable)

    def _unreadable(self, refusal: Refusal) -> None:
        cause = refusal.message
        if OPENCV in cause:
            advice = tr("Run this in a terminal, then restart FreeCAD:")
            cause = f"{cause}. {advice}\n{pip_command([OPENCV])}"
        self._session.say(cause)

    def _recall(self, options: Options) -> None:
        """The history starts with the sketches that the profile learned last."""
        self._session.connection.call(
            RecentDrawings(options.profile.name, HISTORY), done=lambda recent: self.remember(*recent)
        )

    def _enable(self) -> None:
        self.undo.setEnabled(bool(self.canvas.ink.past))
        self.redo.setEnabled(bool(self.canvas.ink.future))

    def _fill_sources(self, menu: QtWidgets.QMenu) -> None:
        entry(
            menu, tr("Open a picture…"), self.open, tr("A photo, scan, screenshot or SVG. You can also drop one here.")
        )
        entry(menu, tr("Paste a picture"), self.paste)
        entry(menu, tr("Use the selected Sketcher sketch"), self.use_selected_sketch)

    def _fill_history(self, menu: QtWidgets.QMenu) -> None:
        if not self.earlier:
            entry(menu, tr("No earlier sketches yet"), menu.close, enabled=False)
            return
        cells = QtWidgets.QGridLayout()
        for number, drawing in enumerate(self.earlier):
            cell = tool("history", tr("Search by this sketch again"), partial(self.load, drawing))
            cell.setIcon(QtGui.QIcon(self._miniature(drawing)))
            cell.setIconSize(QtCore.QSize(em(self, 3), em(self, 3)))
            cell.clicked.connect(menu.close)
            cells.addWidget(cell, *divmod(number, HISTORY_COLUMNS))
        action = QtWidgets.QWidgetAction(menu)
        action.setDefaultWidget(box(cells))
        menu.addAction(action)

    def _miniature(self, drawing: Drawing) -> QtGui.QPixmap:
        side = round(em(self, 3) * self.devicePixelRatioF())
        pixmap = QtGui.QPixmap(side, side)
        pixmap.fill(colours(self.canvas).paper)
        painter = QtGui.QPainter(pixmap)
        draw_centred(
            painter,
            QtCore.QRectF(side * 0.08, side * 0.08, side * 0.84, side * 0.84),
            drawing,
            colours(self.canvas).ink,
        )
        painter.end()
        return pixmap


def accepts(data: QtCore.QMimeData) -> bool:
    return bool(_files(data)) or data.hasImage() or data.hasFormat("image/svg+xml")


def selected_sketch() -> object:
    for selected in FreeCADGui.Selection.getSelection():
        if selected.isDerivedFrom("Sketcher::SketchObject"):
            return selected
    raise InputError(tr("Select a Sketcher sketch first."))


def _files(data: QtCore.QMimeData) -> list[str]:
    return [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
