"""A see-through part, painted over the 3D view.

It is painted by Qt and not added to the scene, which Python cannot reach where pivy and FreeCAD were built apart.
"""

import numpy as np
from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.cad.aliases import Placement
from sketchretrieval.cad.pieces import matrix_of
from sketchretrieval.geometry import triangles
from sketchretrieval.gui.placing import pointing
from sketchretrieval.gui.widgets import Qt
from sketchretrieval.parts import Mesh

_TRIANGLES = 3000  # Of those that face the eye, the largest are painted.


class Figure(QtWidgets.QWidget):
    def __init__(self, mesh: Mesh) -> None:
        self._view, widget = pointing.active_view()
        super().__init__(widget)
        self.setAttribute(Qt.WA_TransparentForMouseEvents)
        self.setGeometry(widget.rect())
        self._mesh = mesh
        self._facets: list[tuple[QtGui.QColor, QtGui.QPolygonF]] = []
        self.show()

    def put(self, move: Placement, colour: str) -> None:
        mesh = triangles.moved(self._mesh, matrix_of(move))
        corners = self._projected(mesh.vertices)[mesh.faces]
        shown = ((corners[:, 1] - corners[:, 0]) * (corners[:, 2] - corners[:, 0]).conj()).imag
        areas = triangles.area_vectors(mesh)
        light = np.abs(areas @ np.array(self._view.getViewDirection())) / np.linalg.norm(areas, axis=1).clip(1e-12)
        base = QtGui.QColor(colour)
        self._facets = [
            (
                base.darker(round(170 - 70 * light[row])),
                QtGui.QPolygonF([QtCore.QPointF(corner.real, corner.imag) for corner in corners[row].tolist()]),
            )
            for row in np.argsort(-shown)[: min(_TRIANGLES, int((shown > 0).sum()))]
        ]
        self.update()

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        painter = QtGui.QPainter(self)
        painter.setPen(Qt.NoPen)
        painter.setOpacity(0.6)
        for colour, polygon in self._facets:
            painter.setBrush(colour)
            painter.drawPolygon(polygon)
        painter.end()

    def _projected(self, points: np.ndarray) -> np.ndarray:
        """As x + iy in this widget, by way of the view's focal plane."""
        origin, right, up = (np.array(self._view.getPoint(*pixel)) for pixel in ((0, 0), (100, 0), (0, 100)))
        if self._view.getCameraType() == "Perspective":
            eye, way = np.array(self._view.viewPosition().Base), np.array(self._view.getViewDirection())
            points = eye + (points - eye) * ((origin - eye) @ way / ((points - eye) @ way).clip(1e-6))[:, None]
        x, y = ((points - origin) @ axis / (axis @ axis) for axis in (right - origin, up - origin))
        return (x - 1j * y) * 100 / self.devicePixelRatioF() + 1j * self.height()
