"""The page about one match: its preview, facts, features, and the assemblies that use it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide import QtCore, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui.part.features import FeatureList
from sketchretrieval.gui.part.preview import Preview
from sketchretrieval.gui.placing import inserting
from sketchretrieval.gui.resizing.fields import DimensionFields
from sketchretrieval.gui.results.actions import Actions, InsertButton
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.units import size_text, volume_text
from sketchretrieval.gui.widgets import Keys, Qt, Scrolling, box, button, column, em, label, row, tip, tool, tr
from sketchretrieval.service.drawing import Drawing
from sketchretrieval.service.requests.part import Details, Features, GetDetails, GetFeatures
from sketchretrieval.service.requests.searching import Tile

if TYPE_CHECKING:
    from sketchretrieval.parts import Part


class DetailsPage(QtWidgets.QWidget):
    closed = QtCore.Signal()

    def __init__(self, session: Session, actions: Actions, tile: Tile, drawing: Drawing) -> None:
        super().__init__()
        self._session, self.tile = session, tile
        self._details = Details()
        self.back = tool("back", tr("Back to the search (Esc)"), self.closed.emit)
        self.title = label(tile.part.name, bold=True)
        self.preview = Preview(session.connection, tile)
        self.overlay = QtWidgets.QCheckBox(tr("Show my sketch"), checked=True, enabled=False)
        self.trace = button(
            tr("Draw over"), partial(actions.trace, tile), tr("Put this view on the canvas, to change it")
        )
        self.facts = {name: label(text) for name, text in _facts(tile).items() if text}
        self.dimensions = DimensionFields(session.connection, tile.part)
        self.features = FeatureList(tile.part, session.say)
        self.users = QtWidgets.QListWidget(accessibleName=tr("Used in"))
        self.users.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self._used_in = box(column(label(tr("Used in"), bold=True), self.users))
        self.source = button(tr("Open source file"), partial(inserting.open_source, tile.part, session.say))
        self.insert = InsertButton(partial(self._insert, actions))

        form = QtWidgets.QFormLayout()
        form.setVerticalSpacing(em(self, 0.1))
        form.setHorizontalSpacing(em(self, 0.8))
        form.setFieldGrowthPolicy(QtWidgets.QFormLayout.AllNonFixedFieldsGrow)
        for name, value in self.facts.items():
            value.setToolTip(tip(value.text()))
            value.setTextInteractionFlags(Qt.TextSelectableByMouse)
            form.addRow(name, value)
        body = column(
            self.preview, row((self.overlay, 1), self.trace), self.features, self.dimensions, form, self._used_in, None
        )
        body.setSpacing(em(self, 0.7))
        scrolling = Scrolling(body)
        self.setLayout(column(row(self.back, (self.title, 1)), (scrolling, 1), row(self.source, (self.insert, 1))))
        self.features.hide()
        self._used_in.hide()

        self.overlay.clicked.connect(lambda: self._decorate())
        self.dimensions.resized.connect(self.preview.reshape)
        self.features.lit_changed.connect(self._decorate)
        self.features.reusing.grown.connect(lambda: scrolling.ensureWidgetVisible(self.features.reusing, 0, 0))
        self.users.itemActivated.connect(lambda item: self._open(self._details.used_in[self.users.row(item)]))
        Keys(self.preview, {"Return": self.insert.click})
        session.connection.call(GetDetails(tile, drawing), done=self._show_details)
        self._list_features()

    def _insert(self, actions: Actions, mode: str | None) -> None:
        try:
            changes = self.dimensions.hand_over()
        except InputError as error:
            self._session.say(str(error))
        else:
            actions.insert(self.tile, mode, dimensions=changes)

    def _list_features(self) -> None:
        part, unsaved = self.tile.part, None
        if part.kind == "mesh":
            return
        if part.document:
            from sketchretrieval.cad.measure.features import pack
            from sketchretrieval.cad.reuse.operations import operations

            try:
                unsaved = pack(part), operations(part)
            except InputError as error:
                self._session.say(str(error))
                return
        self._session.connection.latest(GetFeatures(self.tile, unsaved), done=self._show_features)

    def _show_details(self, details: Details) -> None:
        self._details = details
        self.overlay.setEnabled(bool(details.overlay))
        for user in details.used_in:
            item = QtWidgets.QListWidgetItem(f"{user.name} · {user.file}", self.users)
            item.setToolTip(tip(user.name, user.file, tr("Double-click to open it")))
        self.users.setFixedHeight(min(5, self.users.count()) * max(0, self.users.sizeHintForRow(0)) + em(self, 0.6))
        self._used_in.setVisible(bool(details.used_in))
        self._decorate()

    def _show_features(self, features: Features) -> None:
        self.features.show_features(features)

    def _decorate(self) -> None:
        self.preview.decorate(self._details.overlay if self.overlay.isChecked() else (), self.features.lit)

    def _open(self, assembly: Part) -> None:
        inserting.open_source(assembly, self._session.say)


def _facts(tile: Tile) -> dict[str, str]:
    part = tile.part
    return {
        tr("Size"): size_text(part.size),
        tr("Volume"): volume_text(part.volume) if part.volume else "",
        tr("Resemblance"): "" if tile.score is None else f"{tile.score:.0%}",
        tr("File"): tr("not saved") if part.document else part.file,
        tr("Library"): part.root.name,
        tr("Also in"): "\n".join(part.also),
        tr("Author"): part.author,
        tr("Licence"): part.licence,
    }
