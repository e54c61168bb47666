"""The results: a grid of tiles, each a thumbnail with the part's score, name, size and file."""

from __future__ import annotations

from collections.abc import Sequence

from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.gui.placing.ghost import Ghost
from sketchretrieval.gui.units import size_text
from sketchretrieval.gui.widgets import Qt, colours, em, position, tip, tr
from sketchretrieval.service.requests.searching import Picture, Tile

TILE_WIDTH = 7.4  # At least, in lines of text.
THUMBNAIL = 5.4
SMALL_WIDTH, SMALL_THUMBNAIL = 5.6, 3.6  # Where two rows of full tiles would not fit.
LEADING = 0.88
MARK = QtGui.QColor.fromHsv(24, 240, 245)  # Drawn over shaded parts, whose colour is the same in every theme.


def image_of(picture: Picture) -> QtGui.QImage:
    return QtGui.QImage(picture.rgba, picture.size, picture.size, QtGui.QImage.Format_RGBA8888).copy()


def mark_place(painter: QtGui.QPainter, area: QtCore.QRectF, place: Sequence[float] | None) -> None:
    """Outline where on a thumbnail a detail was found."""
    if place:
        left, top, right, bottom = (side * area.width() for side in place)
        painter.setPen(QtGui.QPen(MARK, max(2.0, area.width() / 80)))
        painter.setBrush(Qt.NoBrush)
        painter.drawRoundedRect(QtCore.QRectF(area.left() + left, area.top() + top, right - left, bottom - top), 2, 2)


def source_text(tile: Tile) -> str:
    return tr("not saved") if tile.part.document else tile.part.file


class Grid(QtWidgets.QListWidget):
    chosen = QtCore.Signal()
    sizes_wanted = QtCore.Signal(object)  # Where on the screen to show them.
    dropped = QtCore.Signal(object, object)  # Where the current tile was let go: in the model, and on the screen.
    compared = QtCore.Signal(object)  # The tile to compare the current one with.

    def __init__(self) -> None:
        super().__init__()
        self.tiles: list[Tile] = []
        self.images: list[QtGui.QImage] = []
        self.hint = ""
        self._pressed_at: QtCore.QPoint | None = None
        self.ghost: Ghost | None = None
        self.small = False
        self.setViewMode(QtWidgets.QListView.IconMode)
        self.setMovement(QtWidgets.QListView.Static)
        self.setResizeMode(QtWidgets.QListView.Adjust)
        self.setFrameShape(QtWidgets.QFrame.NoFrame)
        self.setVerticalScrollMode(QtWidgets.QAbstractItemView.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.CustomContextMenu)
        self.viewport().setAutoFillBackground(False)
        self.setItemDelegate(_Painter(self))
        self.setMinimumHeight(em(self, 5))
        self.setAccessibleName(tr("Results"))

    @property
    def tile(self) -> Tile | None:
        return self.tiles[self.currentRow()] if 0 <= self.currentRow() < len(self.tiles) else None

    @property
    def pixels(self) -> int:
        """The side of a thumbnail in the screen's own pixels."""
        return round(em(self, THUMBNAIL) * self.devicePixelRatioF())

    @property
    def capacity(self) -> int:
        """How many tiles fill the view and a little more."""
        cell = self.gridSize()
        return max(1, self.width() // max(1, cell.width())) * (self.height() // max(1, cell.height()) + 1)

    def show_tiles(self, tiles: Sequence[Tile], *, keep_place: bool = False) -> None:
        """With `keep_place`, the scroll position stays, and so does the current part if it is still there."""
        parts, scrolled = [tile.part for tile in tiles], self.verticalScrollBar().value()
        current = 0
        if keep_place and self.tile and self.currentRow():
            current = parts.index(self.tile.part) if self.tile.part in parts else self.currentRow()
        self.tiles, self.images = list(tiles), [image_of(tile.picture) for tile in tiles]
        self.clear()
        for tile in tiles:
            item = QtWidgets.QListWidgetItem(tile.part.name, self)
            score = "" if tile.score is None else tr("Resemblance: {score:.0%}").format(score=tile.score)
            also = [tr("Also in {file}").format(file=file) for file in tile.part.also[:5]]
            item.setToolTip(
                tip(tile.part.name, tile.reason, size_text(tile.part.size), source_text(tile), *also, score)
            )
        self.setCurrentRow(min(current, len(tiles) - 1))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled if keep_place else 0)

    def sizes_chip(self, row: int) -> QtCore.QRect:
        """The part of a family's tile that opens its sizes: its last lines."""
        height = em(self, 1.1 if self.small else 2)
        card = self.visualRect(self.model().index(row, 0))
        return QtCore.QRect(card.left(), card.bottom() - height, card.width(), height)

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        # Qt keeps room for a scroll bar and its frame, whether it shows or not.
        style, bar = self.style(), self.verticalScrollBar()
        room = max(bar.sizeHint().width(), style.pixelMetric(QtWidgets.QStyle.PM_ScrollBarExtent, None, bar))
        room += 2 * style.pixelMetric(QtWidgets.QStyle.PM_DefaultFrameWidth, None, self)
        width = self.maximumViewportSize().width() - room - 2
        self.small = self.height() < 1.6 * em(self, THUMBNAIL + 0.8 + 4 * LEADING)
        columns = max(1, width // em(self, SMALL_WIDTH if self.small else TILE_WIDTH))
        height = SMALL_THUMBNAIL + 0.6 + 2 * LEADING if self.small else THUMBNAIL + 0.8 + 4 * LEADING
        self.setGridSize(QtCore.QSize(width // columns, em(self, height)))
        self.verticalScrollBar().setSingleStep(em(self, 1.5))
        super().resizeEvent(event)

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.tiles:
            painter = QtGui.QPainter(self.viewport())
            painter.setPen(colours(self).faint)
            area = self.viewport().rect().adjusted(em(self), 0, -em(self), 0)
            painter.drawText(area, int(Qt.AlignCenter) | int(Qt.TextWordWrap), self.hint)
            painter.end()

    def keyPressEvent(self, event: QtGui.QKeyEvent) -> None:
        if event.key() == Qt.Key_Escape and self.ghost:
            self._end_drag()
        elif not (self.ghost and self.ghost.key(event.key())):
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QtGui.QMouseEvent) -> None:
        if event.button() == Qt.LeftButton and self.indexAt(position(event).toPoint()).isValid():
            self.chosen.emit()

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        at = position(event).toPoint()
        row = self.indexAt(at).row()
        if row >= 0 and row != self.currentRow() and event.modifiers() & Qt.ControlModifier:
            self.compared.emit(self.tiles[row])
        elif row >= 0:
            super().mousePressEvent(event)
            self._pressed_at = at if event.button() == Qt.LeftButton else None

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        # The 3D view accepts only dropped files, so this is a drag of our own, with the thumbnail as the cursor.
        if self.ghost:
            self.ghost.move(self.viewport().mapToGlobal(position(event).toPoint()))
        if self._pressed_at is None or self.ghost or not self.tile:
            return
        if (
            position(event).toPoint() - self._pressed_at
        ).manhattanLength() > QtWidgets.QApplication.startDragDistance():
            self.ghost = Ghost(self.tile.part)
            self.grabKeyboard()
            picture = self.images[self.currentRow()].scaledToWidth(em(self, 3), Qt.SmoothTransformation)
            self.viewport().grabMouse(QtGui.QCursor(QtGui.QPixmap.fromImage(picture)))

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        at, ghost, pressed = position(event).toPoint(), self.ghost, self._pressed_at is not None
        spot = ghost and ghost.finish(self.viewport().mapToGlobal(at))
        self._end_drag()
        super().mouseReleaseEvent(event)
        if ghost:
            if spot is not None:
                self.dropped.emit(spot, self.viewport().mapToGlobal(at))
        elif pressed and self.tile and self.tile.sizes > 1 and self.sizes_chip(self.currentRow()).contains(at):
            self.sizes_wanted.emit(self.viewport().mapToGlobal(at))

    def _end_drag(self) -> None:
        if self.ghost:
            self.ghost.close()
            self.releaseKeyboard()
            self.viewport().releaseMouse()
        self._pressed_at, self.ghost = None, None


class _Painter(QtWidgets.QStyledItemDelegate):
    def sizeHint(self, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex) -> QtCore.QSize:
        return self.parent().gridSize()

    def paint(self, painter: QtGui.QPainter, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex) -> None:
        grid = self.parent()
        tile, theme, line = grid.tiles[index.row()], colours(grid), em(grid)
        card = QtCore.QRectF(option.rect).adjusted(line / 8, line / 8, -line / 8, -line / 8)
        painter.save()
        painter.setRenderHints(QtGui.QPainter.Antialiasing | QtGui.QPainter.SmoothPixmapTransform)
        current = index.row() == grid.currentRow()
        painter.setPen(QtGui.QPen(theme.accent, line / 8) if current else QtGui.QPen(theme.rule, 1))
        painter.setBrush(theme.paper)
        painter.drawRoundedRect(card, line / 4, line / 4)

        side = em(grid, SMALL_THUMBNAIL if grid.small else THUMBNAIL)
        area = QtCore.QRectF(round(card.center().x() - side / 2), round(card.top() + line / 4), side, side)
        painter.setOpacity(1 if tile.close else 0.55)
        painter.drawImage(area, grid.images[index.row()])
        painter.setOpacity(1)
        mark_place(painter, area, tile.pose.place)

        inner = card.adjusted(line / 7, line / 8, -line / 7, 0)
        small = QtGui.QFont(grid.font())
        small.setPointSizeF(QtGui.QFontInfo(small).pointSizeF() * 0.88)
        painter.setFont(small)
        metrics, width = painter.fontMetrics(), int(inner.width())
        sizes = [size_text(tile.part.size, gap="", figures=figures) for figures in (3, 2)]
        sizes.append(sizes[1].rpartition(" ")[0])  # Without its unit.
        size = next((text for text in sizes if metrics.horizontalAdvance(text) <= width), sizes[-1])
        last = tr("{count} sizes").format(count=tile.sizes) + " ▾" if tile.sizes > 1 else source_text(tile)
        names = _wrapped(" ".join(tile.part.name.split()), metrics, width)
        lines = [(name, theme.ink) for name in names]
        lines += [(size, theme.faint), (last.rpartition("/")[2], theme.accent if tile.sizes > 1 else theme.faint)]
        if grid.small:
            lines = [(" ".join(tile.part.name.split()), theme.ink), lines[-1 if tile.sizes > 1 else -2]]
        for number, (text, colour) in enumerate(reversed(lines), 1):
            painter.setPen(colour)
            strip = QtCore.QRectF(inner.left(), card.bottom() - line * (0.2 + number * LEADING), width, line)
            painter.drawText(strip, int(Qt.AlignCenter), metrics.elidedText(text, Qt.ElideMiddle, width))
        if tile.score is not None:
            text = f"{tile.score:.0%}"
            badge = painter.boundingRect(inner, int(Qt.AlignRight | Qt.AlignTop), text)
            painter.setPen(Qt.NoPen)
            painter.setBrush(theme.paper)
            painter.drawRoundedRect(badge.adjusted(-2, 0, 1, 0), 3, 3)
            painter.setPen(theme.faint)
            painter.drawText(badge, int(Qt.AlignCenter), text)
        painter.restore()


def _wrapped(text: str, metrics: QtGui.QFontMetrics, width: int) -> list[str]:
    """One line, or two that part between words if they can. The second may be too long."""
    head = metrics.elidedText(text, Qt.ElideRight, width)
    if head == text:
        return [text]
    end = max(map(head.rfind, " _-")) + 1
    end = end if end > len(head) / 2 else len(head) - 1
    return [text[:end].rstrip(), text[end:]]
