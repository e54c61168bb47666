"""The filters: words and sizes, and behind a button the bounds of the longest side."""

from typing import Any

from PySide import QtCore, QtWidgets

from sketchretrieval.gui import units
from sketchretrieval.gui.widgets import box, column, label, row, tool, tr


class FilterBar(QtWidgets.QWidget):
    changed = QtCore.Signal()

    def __init__(self) -> None:
        super().__init__()
        self.words = QtWidgets.QLineEdit(
            placeholderText=tr("Name or size, such as bolt M3 or 8x22x7"), clearButtonEnabled=True
        )
        self.words.setToolTip(tr("Words of the name or folder, and sizes such as Ø8, bore 5 or 4 holes (Ctrl+F)"))
        self.more = tool("filter", tr("Filter by size and folder"), self._toggle, checkable=True)
        self.smallest, self.largest = QtWidgets.QLineEdit(), QtWidgets.QLineEdit()
        for field in self.smallest, self.largest:
            field.setToolTip(tr("The part's longest side, as a number or with a unit"))
        self._extra = box(row(label(tr("Size")), (self.smallest, 1), (self.largest, 1)))
        self.setLayout(column(row((self.words, 1), self.more), self._extra))
        self._extra.hide()
        for field in self.words, self.smallest, self.largest:
            field.textChanged.connect(lambda: self.changed.emit())

    def values(self) -> dict[str, Any]:
        """The fields of a `Search`. Filters that are folded away do not count, so none acts unseen."""
        values: dict[str, Any] = {"words": self.words.text()}
        if self.more.isChecked():
            values["min_size"] = units.parse_length(self.smallest.text())
            values["max_size"] = units.parse_length(self.largest.text())
        return values

    def clear(self) -> None:
        for field in self.words, self.smallest, self.largest:
            field.clear()

    def _toggle(self) -> None:
        unit = units.length_unit()[1]
        self.smallest.setPlaceholderText(tr("from, {unit}").format(unit=unit))
        self.largest.setPlaceholderText(tr("to, {unit}").format(unit=unit))
        self._extra.setVisible(self.more.isChecked())
        self.changed.emit()
