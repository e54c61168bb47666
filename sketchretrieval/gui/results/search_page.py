"""The main page: a query above, its results below, and what can be done with one of them."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import FreeCAD
from PySide import QtCore, QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui import preferences
from sketchretrieval.gui.placing import inserting
from sketchretrieval.gui.results.filter_bar import FilterBar
from sketchretrieval.gui.results.folders import FolderBar
from sketchretrieval.gui.results.grid import Grid
from sketchretrieval.gui.results.options import Options, methods
from sketchretrieval.gui.selection import SelectionWatch
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.sketching.sketchpad import Sketchpad
from sketchretrieval.gui.widgets import Keys, Qt, box, column, em, label, row, sentence, tool, tr
from sketchretrieval.service.protocol import Refusal
from sketchretrieval.service.requests.searching import Folder, Results, Search

if TYPE_CHECKING:
    from sketchretrieval.geometry.site import Site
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
        self.site: Site | None = None
        self._spot = inserting.Spot()  # Where that site is.
        self._sizes: tuple[Part, ...] = ()
        self._blames_filters = False
        self._fresh = False  # The user has changed the query since the grid was filled.
        self.options = Options(session)
        self.sketchpad = Sketchpad(session, self.options)
        self.filters = FilterBar()
        self.folders = FolderBar()
        self.grid = Grid()
        self._selection = SelectionWatch(self)
        self.selection_changed = self._selection.changed
        self.note = label()
        self.reset = tool("close", tr("Back to the plain search"), self._reset)
        self._strip = box(row((self.note, 1), self.reset))
        self.lower = column(self.filters, self.folders, self._strip, (self.grid, 1))
        self.addWidget(self.sketchpad)
        self.addWidget(box(self.lower))
        self._strip.hide()
        self.setChildrenCollapsible(False)
        self.setStretchFactor(0, 2)
        self.setStretchFactor(1, 3)
        self.setSizes([em(self, 20), em(self, 30)])

        for signal in (
            self.sketchpad.canvas.changed,
            self.sketchpad.detail.toggled,
            self.filters.changed,
            self.folders.changed,
            self.options.changed,
        ):
            signal.connect(lambda: self.search())
        self.sketchpad.replaced.connect(self._start_afresh)
        self.sketchpad.fit.clicked.connect(self.fit_selection)
        self.selection_changed.connect(self._follow_selection)
        self.grid.currentRowChanged.connect(lambda: self._annotate())
        self.filters.words.textChanged.connect(self._forget_sizes)
        self.grid.verticalScrollBar().valueChanged.connect(lambda: self._extend())
        session.parts_changed.connect(lambda: self._ask(self.shown.top))
        preferences.Page.on_save.append(self.search)
        for widget in self.sketchpad.canvas, self.grid:
            Keys(widget, {"Ctrl+F": self.filters.words.setFocus, "Ctrl+V": self.sketchpad.paste})
        for widget in self.sketchpad.canvas, self.filters.words:
            Keys(widget, {"Down": self.grid.setFocus})
        Keys(self.filters.words, {"Return": self.grid.setFocus})

    @property
    def spot(self) -> inserting.Spot | None:
        """Where the results fit, for as long as that is in the active document."""
        with suppress(ReferenceError):  # Its object has been deleted.
            if self.site and self._spot.target and self._spot.target[0].Document is FreeCAD.ActiveDocument:
                return self._spot
        return None

    def search(self) -> None:
        self._fresh = True
        self._ask(FEWEST)

    def find_similar(self, name: str, mesh: Mesh) -> None:
        self.sketchpad.detail.setChecked(False)
        self.sketchpad.load(())
        self._model, self.site = (name, mesh), None
        self.sketchpad.fit.setChecked(False)
        self.search()

    def fit_selection(self, wanted: bool = True) -> None:
        """Show what fits the selected edge or face, and from then on whichever is selected; or stop."""
        self.sketchpad.fit.setChecked(wanted)
        self._session.say("")
        self._set_site(None)
        try:
            self._set_site(inserting.selected_site() if wanted else None)
        except InputError as error:
            self._session.say(str(error))

    def judge(self, part: Part, good: bool) -> None:
        self._verdicts[part] = good
        self.search()

    def choose_size(self, part: Part) -> None:
        self._sizes = part, *self._sizes
        self._ask(self.shown.top)

    def _follow_selection(self) -> None:
        if self.site and not self.spot:
            self._set_site(None)
        if self.sketchpad.fit.isChecked():
            with suppress(InputError):
                if inserting.selected_spot().target and (site := inserting.selected_site()) != self.site:
                    self._session.say("")
                    self._set_site(site)

    def _set_site(self, site: Site | None) -> None:
        self.site, self._model, self._sizes = site, None, ()
        self._spot = inserting.selected_target() if site else inserting.Spot()
        self.search()

    def _forget_sizes(self) -> None:
        self._sizes = ()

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
        if self.folders.chosen.library not in self._session.states:
            self.folders.chosen = Folder()
        query = Search(
            drawing,
            self.sketchpad.canvas.unit,
            self.sketchpad.canvas.shaded,
            self.site,
            self._model[1] if self._model else None,
            folder=self.folders.chosen,
            browsing=self.filters.more.isChecked() or not (drawing or self._model or self.site or filters["words"]),
            project=_inserted(),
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
        self.shown = results.query
        self.grid.hint = self._why_none(results)
        self.grid.show_tiles(results.tiles, keep_place=not self._fresh)
        self.folders.show_folders(results.folders, several_libraries=len(self._session.states) > 1)
        self._fresh = self._fresh and self._session.connection.running(Search.lane)
        self._annotate()
        self.answered.emit()

    def _why_none(self, results: Results) -> str:
        query = results.query
        if self._session.progress:
            return tr("Parts appear here as they are indexed.")
        if results.blocking == "size":
            return tr("No part has a size within those bounds.")
        if results.blocking:
            return tr("No part is left by “{filter}”. Change it or leave it out.").format(filter=results.blocking)
        if query.site:
            return tr("No part that passes the filters fits here.") if query.filtered else tr("No part fits here.")
        if query.unlike:
            return tr("You have ruled out every part.")
        return tr("No parts yet. Press Index library, or add a folder with the button below.")

    def _annotate(self) -> None:
        """The line over the results, with a button that undoes whatever it names."""
        query, tile, notes = self.shown, self.grid.tile, []
        distant = bool(tile) and not query.site and not any(tile.close for tile in self.grid.tiles)
        if query.site:
            notes.append(f"{query.site.name}: {tile.reason}" if tile and tile.reason else query.site.name)
        if distant and query.filtered:
            left = ", ".join(filter(None, [query.words.strip(), query.folder.path])) or tr("size or library")
            notes.append(tr("The filter “{filter}” is on, and none of its parts is close to this.").format(filter=left))
        elif distant:
            notes.append(tr("Nothing in the library is close to this."))
        if query.like or query.unlike:
            text = tr("Refined: {like} liked, {unlike} ruled out.")
            notes.append(text.format(like=len(query.like), unlike=len(query.unlike)))
        if unusual := query.method not in ("fused", "detail"):
            notes.append(tr("Method: {name}.").format(name=methods()[query.method][0]))
        self._blames_filters = distant and query.filtered
        self._note(" ".join(notes), resettable=bool(self._verdicts or query.site) or unusual or self._blames_filters)

    def _refused(self, refusal: Refusal) -> None:
        self.grid.hint = sentence(refusal.message)
        self.grid.show_tiles([])
        self._note("", resettable=self.options.method != "fused")
        if refusal.packages:
            self._session.refuse(refusal, self.search)
        self.answered.emit()

    def _note(self, text: str, *, resettable: bool) -> None:
        self.note.setText(text)
        self.reset.setVisible(resettable)
        self._strip.setVisible(bool(text))

    def _hint(self) -> None:
        if self._model:
            hint = tr("Parts similar to “{name}”.\nDraw here to search by a sketch.").format(name=self._model[0])
        elif self.sketchpad.fit.isChecked():
            hint = tr("Select a hole, shaft, pocket or face.\nDraw here to narrow down what fits.")
        elif self.sketchpad.detail.isChecked():
            hint = tr("Draw one feature, such as a keyway or a bolt circle.")
        else:
            hint = tr(
                "Draw the part here.\nHold Shift for lines and circles.\nType a number on a stroke to give its size."
            )
        self.sketchpad.canvas.hint = hint
        self.sketchpad.canvas.update()

    def _start_afresh(self) -> None:
        self._model, self._sizes = None, ()
        self._verdicts.clear()

    def _reset(self) -> None:
        self._verdicts.clear()
        self.site = None
        self.sketchpad.fit.setChecked(False)
        if self._blames_filters:
            self.folders.chosen = Folder()
            self.filters.clear()
        self.options.choose("Method", "fused")


def _inserted() -> tuple[tuple[str, str], ...]:
    """Where the parts in the active document came from."""
    objects = FreeCAD.ActiveDocument.findObjects() if FreeCAD.ActiveDocument else ()
    return tuple(
        {
            (obj.SourceFile, obj.SourceObject): 0
            for obj in objects
            if hasattr(obj, "SourceFile") and hasattr(obj, "SourceObject")
        }
    )
