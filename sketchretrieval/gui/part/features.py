"""The list of a part's features."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.gui.part.reusing import Reusing
from sketchretrieval.gui.placing.inserting import Say
from sketchretrieval.gui.widgets import Qt, column, em, label, tip, tr
from sketchretrieval.service.requests.part import Features

if TYPE_CHECKING:
    from sketchretrieval.geometry.feature import Listed
    from sketchretrieval.parts import Part

ROWS = 6
ICONS = dict.fromkeys(("cutout", "slot", "step"), "Pocket") | {
    "boss": "Pad",
    "round": "Fillet",
    "multitransform": "MultiTransform",
}


class FeatureList(QtWidgets.QWidget):
    lit_changed = QtCore.Signal()

    def __init__(self, part: Part, say: Say) -> None:
        super().__init__()
        self._rows: tuple[Listed, ...] = ()
        self._pointed = -1
        self.list = QtWidgets.QListWidget(accessibleName=tr("Features"), mouseTracking=True, wordWrap=True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.list.setResizeMode(QtWidgets.QListView.Adjust)
        self.list.setTextElideMode(Qt.ElideNone)
        self.reusing = Reusing(part, say)
        self.setLayout(column(label(tr("Features"), bold=True), self.list, self.reusing))
        self.list.viewport().installEventFilter(self)
        self.list.entered.connect(lambda index: self._point_at(index.row()))
        self.list.currentRowChanged.connect(self._choose)

    @property
    def lit(self) -> Listed | None:
        """The one under the pointer, or else the one that is selected."""
        row = self._pointed if self._pointed >= 0 else self.list.currentRow()
        return self._rows[row] if row >= 0 else None

    def show_features(self, found: Features) -> None:
        import PartDesignGui  # noqa: F401  # It holds the icons.

        self._rows = found.rows
        for row in found.rows:
            item = QtWidgets.QListWidgetItem(row.label, self.list)
            item.setIcon(QtGui.QIcon(f":/icons/PartDesign_{ICONS.get(row.kind, row.kind.title())}.svg"))
            item.setToolTip(tip(row.label))
        self._fit()
        self.setVisible(bool(found.rows))
        self.list.setCurrentRow(-1 if found.drawn is None else found.drawn)

    def eventFilter(self, widget: QtCore.QObject, event: QtCore.QEvent) -> bool:
        if event.type() == QtCore.QEvent.Leave:
            self._point_at(-1)
        elif event.type() == QtCore.QEvent.Resize:
            self._fit()
        return False

    def _fit(self) -> None:
        """As high as its first few rows, which wrap."""
        self.list.doItemsLayout()
        rows = [self.list.visualItemRect(self.list.item(row)).height() for row in range(min(ROWS, self.list.count()))]
        self.list.setFixedHeight(sum(rows) + em(self, 0.6))

    def _point_at(self, row: int) -> None:
        self._pointed = row
        self.lit_changed.emit()

    def _choose(self, row: int) -> None:
        self.reusing.choose(self._rows[row] if row >= 0 else None)
        self._point_at(-1)
