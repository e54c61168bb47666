"""A large picture of a match, which can be turned, with the sketch laid over the view that matched."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.gui.connection import Connection
from sketchretrieval.gui.results.grid import MARK, image_of, mark_place
from sketchretrieval.gui.sketching.canvas import draw_centred
from sketchretrieval.gui.widgets import Keys, Qt, colours, em, position, tr
from sketchretrieval.service.drawing import Drawing
from sketchretrieval.service.requests.part import GetView, View
from sketchretrieval.service.requests.resizing import GetResizedView
from sketchretrieval.service.requests.searching import GetPicture, Tile

if TYPE_CHECKING:
    import numpy as np

    from sketchretrieval.geometry.feature import Listed

KEY_TURN = math.radians(15)
HEIGHT = 17


class Preview(QtWidgets.QWidget):
    def __init__(self, connection: Connection, tile: Tile) -> None:
        super().__init__()
        self._connection, self._tile = connection, tile
        self.overlay: Drawing = ()
        self.lit: Listed | None = None
        self._projection: np.ndarray | None = None
        self._resized: dict[str, np.ndarray] | None = None
        self.image = image_of(tile.picture)
        self.spin = 0j  # Radians to the right, and down.
        self._grip = 0j
        self.setFixedHeight(em(self, HEIGHT))
        self.setCursor(Qt.OpenHandCursor)
        self.setFocusPolicy(Qt.StrongFocus)
        self.setAccessibleName(tr("Preview"))
        self.setToolTip(tr("Drag or use the arrow keys to turn the part. Double-click to turn it back."))
        steps = {"Left": -1, "Right": 1, "Up": -1j, "Down": 1j}
        Keys(self, {key: partial(self._nudge, step) for key, step in steps.items()})
        self.turn(0j)

    def decorate(self, overlay: Drawing, lit: Listed | None) -> None:
        self.overlay, self.lit = overlay, lit
        self.update()

    def turn(self, spin: complex) -> None:
        self.spin = spin
        pixels = round(self._area().width() * self.devicePixelRatioF())
        picture = GetPicture(self._tile.part, self._tile.pose, pixels, (spin.real, spin.imag))
        request = GetResizedView(picture, self._resized) if self._resized else GetView(picture)
        self._connection.latest(request, done=self._show)

    def reshape(self, arrays: dict[str, np.ndarray] | None) -> None:
        """Show the part at another size or, with None, at its own."""
        self._resized = arrays
        self.turn(self.spin)

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self._grip = self.spin - self._angle(event)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        self.turn(self._grip + self._angle(event))

    def mouseDoubleClickEvent(self, event: QtGui.QMouseEvent) -> None:
        self._grip = -self._angle(event)
        self.turn(0j)

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        theme, area = colours(self), self._area()
        painter = QtGui.QPainter(self)
        painter.setPen(theme.rule)
        painter.setBrush(theme.paper)
        painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
        painter.setRenderHint(QtGui.QPainter.SmoothPixmapTransform)
        painter.drawImage(area, self.image)
        if not self.spin and not self._resized:
            draw_centred(painter, area, self.overlay, MARK)
            mark_place(painter, area, None if self.lit else self._tile.pose.place)
        if self.lit and self._projection is not None and not self._resized:
            _light(painter, self.lit, self._projection * area.width(), area.topLeft())
        painter.end()

    def _show(self, view: View) -> None:
        self.image, self._projection = image_of(view.picture), view.projection
        self.update()

    def _nudge(self, direction: complex) -> None:
        self.turn(self.spin + direction * KEY_TURN)

    def _area(self) -> QtCore.QRectF:
        side = em(self, HEIGHT - 1)
        return QtCore.QRectF((self.width() - side) // 2, (self.height() - side) // 2, side, side)

    def _angle(self, event: QtGui.QMouseEvent) -> complex:
        at = position(event)
        return complex(at.x(), at.y()) * math.pi / self.height()


def _light(painter: QtGui.QPainter, row: Listed, projection: np.ndarray, corner: QtCore.QPointF) -> None:
    """Tint a feature's faces and trace their edges. They show through the part, so a hidden one is found too."""
    triangles, lines = (points @ projection[:3] + projection[3] for points in (row.triangles, row.lines))
    painter.translate(corner)
    layer = QtGui.QImage(painter.device().size(), QtGui.QImage.Format_ARGB32_Premultiplied)
    layer.fill(Qt.transparent)
    filler = QtGui.QPainter(layer)
    filler.setPen(Qt.NoPen)
    filler.setBrush(MARK)
    for triangle in triangles.tolist():
        filler.drawConvexPolygon(QtGui.QPolygonF([QtCore.QPointF(*point) for point in triangle]))
    filler.end()
    painter.setOpacity(0.55)
    painter.drawImage(0, 0, layer)
    painter.setOpacity(1)
    painter.setRenderHint(QtGui.QPainter.Antialiasing)
    painter.setPen(QtGui.QPen(MARK, 1.5))
    painter.drawLines([QtCore.QLineF(*line) for line in lines.reshape(-1, 4).tolist()])
