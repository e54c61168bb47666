"""The drawing surface.

Pens and fingers arrive as the mouse events that Qt makes of them, so one gesture is one stroke on every device.
"""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui.sketching import ink
from sketchretrieval.gui.sketching.ink import Ink
from sketchretrieval.gui.sketching.measuring import Span, span_at
from sketchretrieval.gui.units import length_text, length_unit, parse_length
from sketchretrieval.gui.widgets import Keys, Qt, colours, em, icon, position, tr
from sketchretrieval.service.drawing import Drawing, Stroke, bounds

LOADED_FILL = 0.86


def draw(painter: QtGui.QPainter, drawing: Drawing, colour: QtGui.QColor, width: float) -> None:
    """Paint strokes through the painter's transform, `width` pixels wide."""
    width /= painter.transform().m11()
    painter.setPen(QtGui.QPen(colour, width, Qt.SolidLine, Qt.RoundCap, Qt.RoundJoin))
    painter.setRenderHint(QtGui.QPainter.Antialiasing)
    for stroke in drawing:
        if len(stroke) == 1:
            painter.drawPoint(QtCore.QPointF(stroke[0].real, stroke[0].imag))
        else:
            painter.drawPolyline(QtGui.QPolygonF([QtCore.QPointF(point.real, point.imag) for point in stroke]))


def draw_centred(painter: QtGui.QPainter, area: QtCore.QRectF, drawing: Drawing, colour: QtGui.QColor) -> None:
    """Paint strokes that lie within half a unit of the origin, so that this square fills the area."""
    painter.save()
    painter.translate(area.center())
    painter.scale(area.height(), area.height())
    draw(painter, drawing, colour, max(1.0, area.height() / 110))
    painter.restore()


class _Size(NamedTuple):
    """A real length. It holds for as long as the drawing has one of the strokes that it was given to."""

    strokes: frozenset[Stroke]
    span: Span
    millimetres: float


class Canvas(QtWidgets.QWidget):
    """Strokes are kept around the origin, in units of about the canvas's shorter side, so they outlast resizing."""

    changed = QtCore.Signal()

    def __init__(self) -> None:
        super().__init__()
        self.ink = Ink()
        self._size: _Size | None = None
        self._shaded: frozenset[Stroke] = frozenset()
        self._asked: Span | None = None  # What the number that is being typed measures.
        self.field = QtWidgets.QLineEdit(self, visible=False, accessibleName=tr("Real size"))
        self.field.setFixedWidth(em(self, 4.5))
        self.field.editingFinished.connect(self._take_size)
        Keys(self.field, {"Return": self._take_size, "Esc": self._close_field})
        Keys(self, {key: partial(self._ask_size, key) for key in "0123456789."})
        self._erasing = False
        self.hint = ""
        self._scale = 1.0
        self._stroke: list[complex] = []
        self._straight = False
        self._rubbed: Drawing | None = None  # The drawing as it stands while the eraser is down.
        self._pen_reversed = False
        self._sheet: tuple[object, QtGui.QPixmap] | None = None
        self.setFocusPolicy(Qt.StrongFocus)
        self.setContextMenuPolicy(Qt.PreventContextMenu)
        self.setCursor(Qt.CrossCursor)
        self.setMinimumHeight(em(self, 6))
        self.setAccessibleName(tr("Sketch canvas"))

    @property
    def unit(self) -> float | None:
        """The millimetres to one unit of the drawing, if its size is known."""
        size = self._size
        if size is None or size.strokes.isdisjoint(self.ink.drawing):
            return None
        return size.millimetres / abs(size.span.end - size.span.start)

    @property
    def shaded(self) -> bool:
        return bool(self._shaded) and not self._shaded.isdisjoint(self.ink.drawing)

    def load(self, drawing: Drawing, unit: float | None = None, shaded: bool = False) -> None:
        """Replace the drawing, as one undo step, by one that lies within half a unit of the origin."""
        self.ink.set(tuple(tuple(point * LOADED_FILL for point in stroke) for stroke in drawing))
        strokes = frozenset(self.ink.drawing)
        self._shaded = strokes if shaded else frozenset()
        if unit:
            _, extent = bounds([point for stroke in strokes for point in stroke])
            side = extent.real if extent.real >= extent.imag else 1j * extent.imag
            corner = (extent + (0.07j if side.real else 0.07)) / 2
            self._size = _Size(strokes, Span((), corner - side, corner), unit / LOADED_FILL * abs(side))
        self._edited()

    def set_erasing(self, erasing: bool) -> None:
        self._erasing = erasing
        self.setCursor(QtGui.QCursor(icon("eraser").pixmap(em(self, 1.4))) if erasing else Qt.CrossCursor)

    def undo(self) -> None:
        self.ink.undo()
        self._edited()

    def redo(self) -> None:
        self.ink.redo()
        self._edited()

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        if event.buttons() != event.button() or event.button() not in (Qt.LeftButton, Qt.RightButton):
            return
        self.grabMouse()  # Or FreeCAD takes the end of a stroke that strays over one of its overlay docks.
        self._stroke, self._rubbed = [], None
        if self._erasing or self._pen_reversed or event.button() == Qt.RightButton:
            self._rubbed = self.ink.drawing
        self._extend(event)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        if self._stroke:
            self._extend(event)

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        if not self._stroke or event.buttons() & (Qt.LeftButton | Qt.RightButton):
            return
        self.releaseMouse()
        self.ink.set((*self.ink.drawing, self._wet()) if self._rubbed is None else self._rubbed)
        self._stroke, self._rubbed, self._pen_reversed = [], None, False
        self.update()
        self.changed.emit()

    def tabletEvent(self, event: QtGui.QTabletEvent) -> None:
        kinds = getattr(QtGui, "QPointingDevice", QtGui.QTabletEvent).PointerType  # Qt 6, Qt 5
        self._pen_reversed = event.type() == QtCore.QEvent.TabletPress and event.pointerType() == kinds.Eraser
        event.ignore()

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        theme = colours(self)
        painter = QtGui.QPainter(self)
        painter.drawPixmap(0, 0, self._dry_sheet())
        if not self.ink.drawing and not self._stroke:
            painter.setPen(theme.faint)
            area = self.rect().adjusted(em(self), 0, -em(self), 0)
            painter.drawText(area, int(Qt.AlignCenter) | int(Qt.TextWordWrap), self.hint)
        if self._asked:
            self._paint_span(painter, self._asked, "")
        elif self._size and self.unit:
            text = f"{length_text(self._size.millimetres)} {length_unit()[1]}"
            self._paint_span(painter, self._size.span, "Ø" * self._size.span.diameter + text)
        painter.setTransform(self._transform())
        if self._rubbed is not None:
            radius = self._eraser_radius()
            painter.setPen(QtGui.QPen(theme.faint, 0))
            painter.drawEllipse(QtCore.QPointF(self._stroke[-1].real, self._stroke[-1].imag), radius, radius)
        elif self._stroke:
            draw(painter, (self._wet(),), theme.ink, em(self) / 8)
        painter.end()

    def _paint_span(self, painter: QtGui.QPainter, span: Span, text: str) -> None:
        theme, place = colours(self), self._transform().map
        line = QtCore.QLineF(*(place(QtCore.QPointF(end.real, end.imag)) for end in (span.start, span.end)))
        painter.setRenderHint(QtGui.QPainter.Antialiasing)
        painter.setPen(QtGui.QPen(theme.accent, em(self) / 10))
        painter.drawLine(line)
        for end in line.p1(), line.p2():
            painter.drawEllipse(end, em(self) / 8, em(self) / 8)
        area = QtCore.QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-3, 0, 3, 0)
        area.moveCenter(line.center())
        painter.fillRect(area, theme.paper)
        painter.drawText(area, int(Qt.AlignCenter), text)

    def _ask_size(self, first: str) -> None:
        """A digit begins the size of the stroke under the pointer."""
        at = self.mapFromGlobal(QtGui.QCursor.pos())
        self._asked = span_at(
            self.ink.drawing, complex(at.x() - self.width() / 2, at.y() - self.height() / 2) / self._scale
        )
        if self._asked:
            room = self.size() - self.field.size()
            self.field.move(min(max(at.x(), 0), room.width()), min(max(at.y(), 0), room.height()))
            self.field.show()
            self.field.setFocus()
            self.field.setText(first)
            self.update()

    def _take_size(self) -> None:
        """0, or what is no length, takes the size away."""
        if span := self._asked:
            self._size = None
            with suppress(InputError):
                if millimetres := parse_length(self.field.text()):
                    self._size = _Size(frozenset([span.stroke]), span, millimetres)
            self._close_field()
            self.changed.emit()

    def _close_field(self) -> None:
        self._asked = None
        self.setFocus()
        self.field.hide()
        self.update()

    def _dry_sheet(self) -> QtGui.QPixmap:
        """The paper with the finished strokes, which are painted again only when they or the canvas change."""
        theme, ratio = colours(self), self.devicePixelRatioF()
        drawing = self.ink.drawing if self._rubbed is None else self._rubbed
        state = (drawing, self.size(), self._scale, ratio, theme.ink)
        if self._sheet is None or self._sheet[0] != state:
            sheet = QtGui.QPixmap(self.size() * ratio)
            sheet.setDevicePixelRatio(ratio)
            sheet.fill(theme.paper)
            painter = QtGui.QPainter(sheet)
            painter.setPen(theme.rule)
            painter.drawRect(QtCore.QRectF(self.rect()).adjusted(0.5, 0.5, -1, -1))
            painter.setTransform(self._transform())
            draw(painter, drawing, theme.ink, em(self) / 8)
            painter.end()
            self._sheet = state, sheet
        return self._sheet[1]

    def _extend(self, event: QtGui.QMouseEvent) -> None:
        at = position(event)
        x, y = min(max(at.x(), 0), self.width()), min(max(at.y(), 0), self.height())
        self._stroke.append(complex(x - self.width() / 2, y - self.height() / 2) / self._scale)
        self._straight = bool(event.modifiers() & Qt.ShiftModifier)
        if self._rubbed is not None:
            self._rubbed = ink.erase(self._rubbed, self._stroke[-2:][0], self._stroke[-1], self._eraser_radius())
        self.update()

    def _wet(self) -> Stroke:
        return ink.straighten(tuple(self._stroke)) if self._straight else tuple(self._stroke)

    def _eraser_radius(self) -> float:
        return em(self, 0.6) / self._scale

    def _transform(self) -> QtGui.QTransform:
        return QtGui.QTransform(self._scale, 0, 0, self._scale, self.width() / 2, self.height() / 2)

    def _edited(self) -> None:
        self._fit()
        self.update()
        self.changed.emit()

    def _fit(self) -> None:
        """Choose the scale, shrinking the drawing if any of it would lie outside."""
        points = [point for stroke in self.ink.drawing for point in stroke]
        width = max([1.0, *(2 * abs(point.real) for point in points)])
        height = max([1.0, *(2 * abs(point.imag) for point in points)])
        self._scale = max(1.0, min(self.width() / width, self.height() / height))
