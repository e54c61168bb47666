"""The canvas with its tools, and the ways to fill it other than drawing."""

from functools import partial

import FreeCADGui
from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui.results.options import Options
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.sketching.canvas import Canvas, draw_centred
from sketchretrieval.gui.widgets import Keys, attach_menu, box, colours, column, em, entry, row, tool, tr
from sketchretrieval.service.drawing import Drawing, normalised
from sketchretrieval.service.protocol import Refusal
from sketchretrieval.service.requests import drawings
from sketchretrieval.service.requests.profiles import RecentDrawings
from sketchretrieval.sketch.files import SUFFIXES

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
        self.fit = tool("fit", tr("What fits here: select a hole, shaft, pocket or face (F)"), checkable=True)
        self.sources = attach_menu(
            tool("picture", tr("Search by a picture, a drawing, a Sketcher sketch or a face")), self._fill_sources
        )
        self.history = attach_menu(tool("history", tr("Earlier sketches")), self._fill_history)
        self.options = attach_menu(tool("options", tr("Method, profile and preferences")), options.fill)
        tools = row(
            self.eraser,
            self.undo,
            self.redo,
            self.clear,
            None,
            self.fit,
            self.detail,
            self.sources,
            self.history,
            self.options,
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
                "F": self.fit.click,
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

    def load(self, drawing: Drawing, unit: float | None = None, shaded: bool = False) -> None:
        """Start a new query."""
        self.remember(self.canvas.ink.drawing)
        self.eraser.setChecked(False)
        self.replaced.emit()
        self.canvas.load(drawing, unit, shaded)
        self.canvas.setFocus()

    def remember(self, *drawings: Drawing) -> None:
        """Put drawings at the head of the history."""
        self.earlier = list(dict.fromkeys([*filter(None, map(normalised, drawings)), *self.earlier]))[:HISTORY]

    def open(self) -> None:
        kinds = tr("Pictures and drawings") + " ({})".format(" ".join(f"*{suffix}" for suffix in SUFFIXES))
        path, _ = QtWidgets.QFileDialog.getOpenFileName(self, tr("Search by a picture"), "", kinds)
        if path:
            self.read(drawings.ReadFile(path))

    def paste(self) -> None:
        if not self.take(QtWidgets.QApplication.clipboard().mimeData()):
            self._session.say(tr("The clipboard holds no picture."))

    def take(self, data: QtCore.QMimeData | None) -> bool:
        """Search by what was pasted or dropped, if it is a file or a picture."""
        if data is None or not accepts(data):
            return False
        if files := _files(data):
            self.read(drawings.ReadFile(files[0]))
        elif data.hasFormat("image/svg+xml"):
            self.read(drawings.ReadSvg(bytes(data.data("image/svg+xml").data())))
        else:
            image = QtGui.QImage(data.imageData()).convertToFormat(QtGui.QImage.Format_RGBA8888)
            self.read(
                drawings.ReadPixels(image.width(), image.height(), b"" if image.isNull() else bytes(image.constBits()))
            )
        return True

    def use_selected_sketch(self) -> None:
        from sketchretrieval.cad import outlines

        try:
            selected = next(iter(FreeCADGui.Selection.getSelectionEx("", 0)), None)
            if selected is None:
                raise InputError(tr("Select a Sketcher sketch or a flat face first."))
            strokes = outlines.strokes_of(selected.Object, next(iter(selected.SubElementNames), ""))
        except InputError as error:
            self._session.say(str(error))
        else:
            self.read(drawings.ReadStrokes(strokes, unit=1.0))

    def read(self, request: drawings.Read) -> None:
        self._session.connection.call(request, lambda found: self.load(*found), partial(self._unreadable, request))

    def _unreadable(self, request: drawings.Read, refusal: Refusal) -> None:
        if not (refusal.pages and isinstance(request, drawings.ReadFile)):
            self._session.refuse(refusal, partial(self.read, request))
            return
        question = tr("Which of the {count} pages shows the part?").format(count=refusal.pages)
        page, agreed = QtWidgets.QInputDialog.getInt(self, tr("Sketch Retrieval"), question, 1, 1, refusal.pages)
        if agreed:
            self.read(drawings.ReadFile(request.path, page))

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
            menu,
            tr("Open a picture or drawing…"),
            self.open,
            tr("A photo, scan, screenshot, SVG, DXF or PDF. You can also drop one here."),
        )
        entry(menu, tr("Paste a picture"), self.paste)
        entry(menu, tr("Use the selected sketch or face"), self.use_selected_sketch)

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


def _files(data: QtCore.QMimeData) -> list[str]:
    return [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
