"""The dimensions of a match as fields, which are tried out as they are changed."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING

from PySide import QtCore, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui import units
from sketchretrieval.gui.connection import Connection
from sketchretrieval.gui.widgets import button, column, em, label, row, sentence, tip, tr
from sketchretrieval.service.protocol import Refusal
from sketchretrieval.service.requests.resizing import GetDimensions, Resize

if TYPE_CHECKING:
    import numpy as np

    from sketchretrieval.cad.rebuild.offers import Offer
    from sketchretrieval.parts import Part

_PAUSE = 500  # Milliseconds without typing, after which the values are tried.
_FIGURES = 6


class DimensionFields(QtWidgets.QWidget):
    resized = QtCore.Signal(object)  # The arrays from which to draw the part; None for its own size.

    def __init__(self, connection: Connection, part: Part) -> None:
        super().__init__()
        self._connection, self._part = connection, part
        self._offer: Offer | None = None
        self.fields: dict[str, QtWidgets.QLineEdit] = {}
        self.status = label()
        self.read = button(
            tr("Show"), lambda: self._ask(True), tr("This opens the file, with the workbenches and files that it needs")
        )
        self.reset = button(tr("Reset"), self._reset, tr("Go back to the part's own size"))
        self._form = QtWidgets.QFormLayout()
        self._form.setVerticalSpacing(em(self, 0.2))
        self._form.setFieldGrowthPolicy(QtWidgets.QFormLayout.AllNonFixedFieldsGrow)
        self._form.setRowWrapPolicy(QtWidgets.QFormLayout.WrapLongRows)
        self._timer = QtCore.QTimer(self, singleShot=True, interval=_PAUSE)
        self._timer.timeout.connect(self._try)
        heading = row((label(tr("Dimensions"), bold=True), 1), self.read, self.reset)
        self.setLayout(column(heading, self._form, self.status))
        self.reset.setEnabled(False)
        if part.kind in ("mesh", "surface") or part.document:
            self.hide()
        else:
            self._ask(False)

    def changes(self) -> dict[str, float]:
        """The values that the user has changed. An `InputError` says which cannot be read."""
        typed = {}
        for name, (value, unit) in self._offer.dimensions.items() if self._offer else ():
            field = self.fields[name]
            if field.text().strip() not in ("", field.placeholderText()):
                typed[name] = _parsed(field.text(), value, unit)
                if math.isclose(typed[name], value):
                    del typed[name]
        return typed

    def hand_over(self) -> dict[str, float]:
        """The `changes`, for inserting the part; which then need not be studied again."""
        from sketchretrieval.cad.rebuild.offers import adopt

        if self._offer:
            adopt(self._part, self._offer.plan)
        return self.changes()

    def _ask(self, asked: bool) -> None:
        self.read.hide()
        self.reset.hide()
        self._say(tr("Looking for its dimensions…"))
        self._connection.latest(GetDimensions(self._part, asked), self._fill, self._refused)

    def _fill(self, offer: Offer | None) -> None:
        self._offer = offer
        self.read.setVisible(offer is None)
        self._say(offer.note if offer else "")
        if offer is None:
            return
        for name, (value, unit) in offer.dimensions.items():
            text = _text(value, unit)
            field = self.fields[name] = QtWidgets.QLineEdit(text, placeholderText=text, accessibleName=name)
            field.setToolTip(tip(tr("{name} is {value} in the library").format(name=name, value=text)))
            field.textChanged.connect(lambda: self._timer.start())
            title = label(re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name))
            title.setWordWrap(False)
            self._form.addRow(title, field)
        self.reset.setVisible(bool(self.fields))
        if not self.fields and not offer.note:
            self.hide()

    def _try(self) -> None:
        assert self._offer
        self.reset.setEnabled(any(field.text() != field.placeholderText() for field in self.fields.values()))
        self._connection.disown(self)
        try:
            changes = self.changes()
        except InputError as error:
            self._say(str(error))
            return
        if changes:
            self._say(tr("Trying that size…"))
            self._connection.latest(Resize(self._part, self._offer.plan, changes), self._show, self._refused)
        else:
            self._show(None)

    def _show(self, arrays: dict[str, np.ndarray] | None) -> None:
        self._say(self._offer.note if self._offer else "")
        self.resized.emit(arrays)

    def _refused(self, refusal: Refusal) -> None:
        self._say(sentence(refusal.message))

    def _reset(self) -> None:
        for field in self.fields.values():
            field.setText(field.placeholderText())

    def _say(self, text: str) -> None:
        self.status.setText(text)
        self.status.setVisible(bool(text))


def _text(value: float, unit: str) -> str:
    if unit == "mm":
        factor, symbol = units.length_unit()
        return f"{_number(value / factor)} {symbol}"
    return _number(value) + "°" * bool(unit)


def _number(value: float) -> str:
    return f"{value:.{_FIGURES}g}".replace(".", QtCore.QLocale().decimalPoint())


def _parsed(text: str, old: float, unit: str) -> float:
    if unit == "mm":
        negative = old <= 0 and text.strip().startswith("-")
        return (-1 if negative else 1) * (units.parse_length(text.strip().removeprefix("-" * negative)) or 0.0)
    try:
        return float(text.strip().removesuffix("°").replace(",", "."))
    except ValueError:
        raise InputError(tr("“{text}” is not a number.").format(text=text)) from None
