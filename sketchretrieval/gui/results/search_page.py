"""The main page: a query above, its results below, and what can be done with one of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide import QtCore, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui import preferences
from sketchretrieval.gui.results.filter_bar import FilterBar
from sketchretrieval.gui.results.grid import Grid
from sketchretrieval.gui.results.options import Options, methods
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.sketching.sketchpad import Sketchpad
from sketchretrieval.gui.widgets import Keys, Qt, box, column, em, label, row, sentence, tool, tr
from sketchretrieval.service.protocol import Refusal
from sketchretrieval.service.requests.searching import Results, Search

if TYPE_CHECKING:
    from sketchretrieval.parts import Mesh, Part

FEWEST = 12
MOST = 240


class SearchPage(QtWidgets.QSplitter):
    answered = QtCore.Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Vertical)
        self._session = session
        self.shown = Search()  # The query whose results are in the grid.
        self._model: tuple[str, Mesh] | None = None
        self._verdicts: dict[Part, bool] = {}
        self._sizes: tuple[Part, ...] = ()
        self._fresh = False  # The user has changed the query since the grid was filled.
        self.options = Options(session)
        self.sketchpad = Sketchpad(session, self.options)
        self.filters = FilterBar()
        self.grid = Grid()
        self.note = label()
        self.reset = tool("close", tr("Back to the plain search"), self._reset)
        self._strip = box(row((self.note, 1), self.reset))
        self.lower = column(self.filters, self._strip, (self.grid, 1))
        self.addWidget(self.sketchpad)
        self.addWidget(box(self.lower))
        self._strip.hide()
        self.setChildrenCollapsible(False)
        self.setStretchFactor(1, 1)
        self.setSizes([em(self, 18), em(self, 18)])

        for signal in (
            self.sketchpad.canvas.changed,
            self.sketchpad.detail.toggled,
            self.filters.changed,
            self.options.changed,
        ):
            signal.connect(lambda: self.search())
        self.sketchpad.replaced.connect(self._start_afresh)
        self.grid.verticalScrollBar().valueChanged.connect(lambda: self._extend())
        session.parts_changed.connect(lambda: self._ask(self.shown.top))
        preferences.Page.on_save.append(self.search)
        for widget in self.sketchpad.canvas, self.grid:
            Keys(widget, {"Ctrl+F": self.filters.words.setFocus, "Ctrl+V": self.sketchpad.paste})
        for widget in self.sketchpad.canvas, self.filters.words:
            Keys(widget, {"Down": self.grid.setFocus})
        Keys(self.filters.words, {"Return": self.grid.setFocus})

    def search(self) -> None:
        self._fresh = True
        self._ask(FEWEST)

    def find_similar(self, name: str, mesh: Mesh) -> None:
        self.sketchpad.detail.setChecked(False)
        self.sketchpad.load(())
        self._model = name, mesh
        self.search()

    def judge(self, part: Part, good: bool) -> None:
        self._verdicts[part] = good
        self.search()

    def choose_size(self, part: Part) -> None:
        self._sizes = part, *self._sizes
        self._ask(self.shown.top)

    def _ask(self, top: int) -> None:
        drawing, detail = self.sketchpad.canvas.ink.drawing, self.sketchpad.detail.isChecked()
        if drawing:
            self._model = None
        self._hint()
        try:
            filters = self.filters.values()
        except InputError as error:
            self._session.connection.disown(self)
            self._refused(Refusal(error.code, str(error)))
            return
        query = Search(
            drawing,
            self._model[1] if self._model else None,
            method="detail" if detail and drawing else self.options.method,
            user=self.options.profile.name,
            like=tuple(part for part, good in self._verdicts.items() if good),
            unlike=tuple(part for part, good in self._verdicts.items() if not good),
            sizes=self._sizes,
            fold=preferences.get("FoldFamilies"),
            top=max(top, self.grid.capacity),
            pixels=self.grid.pixels,
            **filters,
        )
        self._session.connection.latest(query, done=self._show, refused=self._refused)

    def _extend(self) -> None:
        """Fetch more results when the user has scrolled to the last."""
        bar = self.grid.verticalScrollBar()
        if 0 < bar.maximum() == bar.value() and self.shown.top == len(self.grid.tiles) < MOST:
            self._ask(min(MOST, self.shown.top + max(FEWEST, self.grid.capacity)))

    def _show(self, results: Results) -> None:
        if self._session.connection.running(Search.lane) and not results.query.drawing:
            return  # Not worth a flicker: the answer to a newer query is on its way.
        query = self.shown = results.query
        if self._session.progress:
            self.grid.hint = tr("Parts appear here as they are indexed.")
        elif query.filtered:
            self.grid.hint = tr("No part passes the filters. Loosen or clear them.")
        elif query.unlike:
            self.grid.hint = tr("You have ruled out every part.")
        else:
            self.grid.hint = tr("No parts yet. Press Index library, or add a folder with the button below.")
        self.grid.show_tiles(results.tiles, keep_place=not self._fresh)
        self._fresh = self._fresh and self._session.connection.running(Search.lane)
        notes = []
        if results.tiles and not any(tile.close for tile in results.tiles):
            notes.append(tr("Nothing in the library is close to this."))
        if self._verdicts:
            notes.append(
                tr("Refined: {like} liked, {unlike} ruled out.").format(like=len(query.like), unlike=len(query.unlike))
            )
        unusual = query.method not in ("fused", "detail")
        if unusual:
            notes.append(tr("Method: {name}.").format(name=methods()[query.method][0]))
        self._note(" ".join(notes), resettable=bool(self._verdicts) or unusual)
        self.answered.emit()

    def _refused(self, refusal: Refusal) -> None:
        self.grid.hint = sentence(refusal.message)
        self.grid.show_tiles([])
        self._note("", resettable=self.options.method != "fused")
        self.answered.emit()

    def _note(self, text: str, *, resettable: bool) -> None:
        self.note.setText(text)
        self.reset.setVisible(resettable)
        self._strip.setVisible(bool(text))

    def _hint(self) -> None:
        if self._model:
            hint = tr("Parts similar to “{name}”.\nDraw here to search by a sketch.").format(name=self._model[0])
        elif self.sketchpad.detail.isChecked():
            hint = tr("Draw one feature, such as a keyway or a bolt circle.")
        else:
            hint = tr("Draw the part here.\nHold Shift for lines and circles.")
        self.sketchpad.canvas.hint = hint
        self.sketchpad.canvas.update()

    def _start_afresh(self) -> None:
        self._model, self._sizes = None, ()
        self._verdicts.clear()

    def _reset(self) -> None:
        self._verdicts.clear()
        self.options.choose("Method", "fused")
