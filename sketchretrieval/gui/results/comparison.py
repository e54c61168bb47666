"""The page that lays two results over each other, and lists what differs."""

from __future__ import annotations

from itertools import zip_longest
from typing import TYPE_CHECKING

from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.gui.connection import Connection
from sketchretrieval.gui.results.grid import MARK, image_of
from sketchretrieval.gui.units import length_text, length_unit, volume_text
from sketchretrieval.gui.widgets import Qt, Scrolling, colours, column, em, label, row, tool, tr
from sketchretrieval.service.requests.comparing import GetDifferences, GetOverlay
from sketchretrieval.service.requests.searching import Picture, Tile

if TYPE_CHECKING:
    from sketchretrieval.library.comparing import Differences

SIDE = 15  # Of the picture, in lines of text.


class ComparisonPage(QtWidgets.QWidget):
    closed = QtCore.Signal()

    def __init__(self, connection: Connection, first: Tile, second: Tile, parent: QtWidgets.QWidget) -> None:
        super().__init__(parent)
        theme = colours(parent)
        self.rows: list[tuple[str, str, str]] = []
        self.back = tool("back", tr("Back to the search (Esc)"), self.closed.emit)
        self.preview = label(centred=True)
        self.preview.setFocusPolicy(Qt.StrongFocus)
        self.preview.setFixedHeight(em(self, SIDE))
        self.preview.setStyleSheet(f"background: {theme.paper.name()}")
        self.status = label(tr("Comparing…"))
        self._table = QtWidgets.QGridLayout()
        self._table.setHorizontalSpacing(em(self, 0.8))
        for at, (tile, colour) in enumerate(((first, theme.accent), (second, MARK)), 1):
            name = label(tile.part.name)
            name.setStyleSheet(f"font-weight: bold; color: {colour.name()}")
            self._table.addWidget(name, 0, at)
            self._table.setColumnStretch(at, 1)
        title = row(self.back, (label(tr("Comparison"), bold=True), 1))
        self.setLayout(column(title, (Scrolling(column(self.preview, self._table, self.status, None)), 1)))
        one, other, both = (colour.getRgb()[:3] for colour in (theme.accent, MARK, QtGui.QColor(Qt.gray)))
        pixels = round(em(self, SIDE) * self.devicePixelRatioF())
        connection.call(GetOverlay(first, second, pixels, (one, other, both)), self._show_picture)
        connection.call(GetDifferences(first, second), self._show_differences)

    def _show_picture(self, picture: Picture) -> None:
        pixmap = QtGui.QPixmap.fromImage(image_of(picture))
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(pixmap)

    def _show_differences(self, found: Differences) -> None:
        names = {"Length": tr("Length"), "Width": tr("Width"), "Thickness": tr("Thickness"), "Volume": tr("Volume")}
        for name, values in found.dimensions.items():
            one, other = (
                volume_text(v) if name == "Volume" else f"{length_text(v)} {length_unit()[1]}" for v in values
            )
            self.rows.append((names[name], one, other))
        for at, (one, other) in enumerate(zip_longest(found.only_first, found.only_second, fillvalue="")):
            self.rows.append(("" if at else tr("Only here"), one, other))
        self.rows += [(tr("Elsewhere"), name, name) for name in found.moved]
        for at, texts in enumerate(self.rows, 1):
            for place, text in enumerate(texts):
                cell = label(text)
                cell.setWordWrap(bool(place))
                cell.setMinimumWidth(1 if place else cell.sizeHint().width())
                self._table.addWidget(cell, at, place, Qt.AlignTop)
        alike = tr("They are mirror images.") if found.mirrored else tr("Their dimensions and features are the same.")
        self.status.setText("" if self.rows else alike)
