"""The table from which one size of a family is chosen."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide import QtCore, QtWidgets

from sketchretrieval.gui.units import length_text, length_unit, size_text
from sketchretrieval.gui.widgets import Qt, box, column, em, label, tip, tr
from sketchretrieval.service.requests.searching import Family

if TYPE_CHECKING:
    from sketchretrieval.parts import Part


class SizeGrid(QtWidgets.QTableWidget):
    def __init__(self, family: Family, current: Part, choose: Callable[[Part], None]) -> None:
        table = family.table
        super().__init__(len(table.rows), len(table.columns))
        self.parts = dict(zip(table.cells, family.parts, strict=True))
        self.setAccessibleName(tr("Sizes"))
        self.setEditTriggers(QtWidgets.QAbstractItemView.NoEditTriggers)
        self.setSelectionMode(QtWidgets.QAbstractItemView.SingleSelection)
        self.setVerticalHeaderLabels(list(map(length_text, table.rows)))
        self.setHorizontalHeaderLabels(list(map(length_text, table.columns)))
        self.horizontalHeader().setVisible(bool(table.across))
        for place, part in self.parts.items():
            item = QtWidgets.QTableWidgetItem("●" if table.across else part.name)
            item.setTextAlignment(Qt.AlignCenter if table.across else Qt.AlignLeft | Qt.AlignVCenter)
            item.setToolTip(tip(part.name, size_text(part.size), part.file))
            self.setItem(*place, item)
            if part.shape == current.shape:
                self.setCurrentItem(item)
        self.horizontalHeader().setMinimumSectionSize(em(self, 1.8))
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(em(self, 1.3))
        self.resizeColumnsToContents()
        for signal in self.cellClicked, self.cellActivated:
            signal.connect(lambda *place: choose(self.parts[place]) if place in self.parts else None)

    def sizeHint(self) -> QtCore.QSize:
        across, down = self.horizontalHeader(), self.verticalHeader()
        width = across.length() + down.sizeHint().width() + em(self, 1.4)
        height = down.length() + (0 if across.isHidden() else across.sizeHint().height()) + em(self, 0.4)
        return QtCore.QSize(min(width, em(self, 40)), min(height, em(self, 22)))

    minimumSizeHint = sizeHint


def fill(family: Family, current: Part, choose: Callable[[Part], None], menu: QtWidgets.QMenu) -> None:
    names = {
        "Diameter": tr("Diameter"),
        "Bore": tr("Bore"),
        "Outside": tr("Outside"),
        "Length": tr("Length"),
        "Width": tr("Width"),
        "Thickness": tr("Thickness"),
    }

    def chosen(part: Part) -> None:
        menu.close()
        choose(part)

    table, grid = family.table, SizeGrid(family, current, chosen)
    heading = tr("{down} ↓  {across} →  in {unit}") if table.across else tr("{down} in {unit}")
    text = heading.format(down=names[table.down], across=names.get(table.across), unit=length_unit()[1])
    content = box(column(label(text, bold=True), grid))
    content.layout().setContentsMargins(*[em(menu, 0.3)] * 4)
    action = QtWidgets.QWidgetAction(menu)
    action.setDefaultWidget(content)
    menu.addAction(action)
    QtCore.QTimer.singleShot(0, grid.setFocus)
