"""A large picture of a match, which can be turned, with the sketch laid over the view that matched."""

import math
from functools import partial

from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.gui.connection import Connection
from sketchretrieval.gui.results.grid import MARK, image_of, mark_place
from sketchretrieval.gui.sketching.canvas import draw_centred
from sketchretrieval.gui.widgets import Keys, Qt, colours, em, position, tr
from sketchretrieval.service.drawing import Drawing
from sketchretrieval.service.requests.searching import GetPicture, Picture, Tile

KEY_TURN = math.radians(15)
HEIGHT = 17


class Preview(QtWidgets.QWidget):
    def __init__(self, connection: Connection, tile: Tile) -> None:
        super().__init__()
        self._connection, self._tile = connection, tile
        self.overlay: Drawing = ()
        self.highlight = tile.pose.place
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

    def decorate(self, overlay: Drawing, highlight: tuple[float, float, float, float] | None) -> None:
        self.overlay, self.highlight = overlay, highlight
        self.update()

    def turn(self, spin: complex) -> None:
        self.spin = spin
        pixels = round(self._area().width() * self.devicePixelRatioF())
        self._connection.latest(
            GetPicture(self._tile.part, self._tile.pose, pixels, (spin.real, spin.imag)), done=self._show
        )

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
        if not self.spin:
            draw_centred(painter, area, self.overlay, MARK)
            mark_place(painter, area, self.highlight)
        painter.end()

    def _show(self, picture: Picture) -> None:
        self.image = image_of(picture)
        self.update()

    def _nudge(self, direction: complex) -> None:
        self.turn(self.spin + direction * KEY_TURN)

    def _area(self) -> QtCore.QRectF:
        side = em(self, HEIGHT - 1)
        return QtCore.QRectF((self.width() - side) // 2, (self.height() - side) // 2, side, side)

    def _angle(self, event: QtGui.QMouseEvent) -> complex:
        at = position(event)
        return complex(at.x(), at.y()) * math.pi / self.height()
