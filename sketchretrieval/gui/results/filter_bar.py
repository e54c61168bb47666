"""The filters: words, and behind a button the size and the library."""

from typing import Any

from PySide import QtCore, QtWidgets

from sketchretrieval.gui import units
from sketchretrieval.gui.libraries.page import name_of
from sketchretrieval.gui.widgets import Qt, box, column, label, row, tip, tool, tr


class FilterBar(QtWidgets.QWidget):
    changed = QtCore.Signal()

    def __init__(self) -> None:
        super().__init__()
        self.words = QtWidgets.QLineEdit(placeholderText=tr("Filter by name or folder"), clearButtonEnabled=True)
        self.words.setToolTip(tr("Every word must occur in the part's label, file name or folders (Ctrl+F)"))
        self.more = tool("filter", tr("Filter by size and library"), self._toggle, checkable=True)
        self.smallest, self.largest = QtWidgets.QLineEdit(), QtWidgets.QLineEdit()
        for field in self.smallest, self.largest:
            field.setToolTip(tr("The part's longest side, as a number or with a unit"))
        self.library = QtWidgets.QComboBox(toolTip=tr("The library to search"), minimumContentsLength=8)
        self.library.setSizeAdjustPolicy(QtWidgets.QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self._extra = box(column(row(label(tr("Size")), (self.smallest, 1), (self.largest, 1)), self.library))
        self.setLayout(column(row((self.words, 1), self.more), self._extra))
        self._extra.hide()
        for field in self.words, self.smallest, self.largest:
            field.textChanged.connect(lambda: self.changed.emit())
        self.library.activated.connect(lambda: self.changed.emit())

    def values(self) -> dict[str, Any]:
        """The fields of a `Search`. Filters that are folded away do not count, so none acts unseen."""
        values: dict[str, Any] = {"words": self.words.text()}
        if self.more.isChecked():
            values["min_size"] = units.parse_length(self.smallest.text())
            values["max_size"] = units.parse_length(self.largest.text())
            values["folder"] = self.library.currentData() or ""
        return values

    def offer(self, folders: list[str]) -> None:
        if ["", *folders] != [self.library.itemData(i) for i in range(self.library.count())]:
            chosen = self.library.currentData()
            self.library.clear()
            self.library.addItem(tr("All libraries"), "")
            for folder in folders:
                self.library.addItem(name_of(folder), folder)
                self.library.setItemData(self.library.count() - 1, tip(folder), Qt.ToolTipRole)
            self.library.setCurrentIndex(max(0, self.library.findData(chosen)))

    def _toggle(self) -> None:
        unit = units.length_unit()[1]
        self.smallest.setPlaceholderText(tr("from, {unit}").format(unit=unit))
        self.largest.setPlaceholderText(tr("to, {unit}").format(unit=unit))
        self._extra.setVisible(self.more.isChecked())
        self.changed.emit()
