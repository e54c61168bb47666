"""What can be done with the current result: the buttons under the grid, the context menu and the keys."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide import QtCore, QtWidgets

from sketchretrieval.gui import preferences
from sketchretrieval.gui.placing import inserting
from sketchretrieval.gui.results import sizes
from sketchretrieval.gui.results.search_page import SearchPage
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.widgets import Keys, Qt, attach_menu, button, covers, entry, popup, row, tool, tr
from sketchretrieval.service.requests.drawings import TraceView
from sketchretrieval.service.requests.profiles import Learn
from sketchretrieval.service.requests.searching import Family, GetFamily, Tile

if TYPE_CHECKING:
    from sketchretrieval.parts import Part


class InsertButton(QtWidgets.QToolButton):
    """Inserts in the preferred way; its arrow offers the others."""

    def __init__(self, insert: Callable[[str | None], None]) -> None:
        super().__init__()
        self._insert = insert
        self.setText(tr("Insert"))
        self.setToolTip(
            tr("Insert this part (Enter, or a double click). Select a face or a hole first to place it there.")
        )
        self.setSizePolicy(QtWidgets.QSizePolicy.Expanding, QtWidgets.QSizePolicy.Preferred)
        self.setFocusPolicy(Qt.TabFocus)
        attach_menu(self, self.fill).setPopupMode(QtWidgets.QToolButton.MenuButtonPopup)
        self.clicked.connect(lambda: insert(None))

    def fill(self, menu: QtWidgets.QMenu) -> None:
        for mode, (name, explanation) in preferences.insert_modes().items():
            action = entry(menu, name, partial(self._insert, mode), explanation)
            if mode == preferences.get("InsertMode"):
                menu.setDefaultAction(action)


class Actions(QtWidgets.QWidget):
    details_wanted = QtCore.Signal()
    comparison_wanted = QtCore.Signal(object, object)  # Two tiles.

    def __init__(self, session: Session, page: SearchPage) -> None:
        super().__init__()
        self._session, self._page, self._grid = session, page, page.grid
        self._learned: object = None
        self.like = tool("like", tr("More like this (+)"), partial(self._judge, True))
        self.unlike = tool("unlike", tr("Not this (-)"), partial(self._judge, False))
        self.details = tool("info", tr("Details and features (Space)"), self.details_wanted.emit)
        self.button = InsertButton(self._insert_current)
        self.fill = button(tr("Fill"), self._fill, tr("Put one in every hole like the selected one"))
        self.replace = button("", self._replace, tr("Swap the selected parts for this one; places and joints stay"))
        for narrow in self.fill, self.replace:
            narrow.setStyleSheet("min-width: 0")
        self.setLayout(row(self.like, self.unlike, self.details, (self.button, 1), self.fill, self.replace))
        page.selection_changed.connect(self._enable)
        self._grid.compared.connect(lambda other: self.comparison_wanted.emit(self._grid.tile, other))
        page.answered.connect(self._enable)
        self._grid.chosen.connect(self.button.click)
        self._grid.dropped.connect(self._drop)
        self._grid.sizes_wanted.connect(self._offer_sizes)
        self._grid.customContextMenuRequested.connect(self._context_menu)
        Keys(page.sketchpad.canvas, {"Return": self.button.click})
        Keys(
            self._grid,
            {
                "Return": self.button.click,
                "Space": self.details.click,
                "+": self.like.click,
                "-": self.unlike.click,
                "S": self._offer_sizes,
            },
        )
        self._enable()

    def insert(
        self, tile: Tile, mode: str | None, spot: inserting.Spot | None = None, dimensions: inserting.Sizes = None
    ) -> None:
        mode, spot = mode or preferences.get("InsertMode"), spot or self._page.spot
        self._take(partial(inserting.insert, tile.part, mode, spot=spot, dimensions=dimensions))

    def trace(self, tile: Tile) -> None:
        self._page.sketchpad.read(TraceView(tile.part, tile.pose))

    def _take(self, put: Callable[..., Part | None]) -> None:
        """Put a part into the document in one of `inserting`'s ways, and learn from the one that went in."""
        query = self._page.shown
        self._session.say("")
        part = put(say=self._session.say, call=self._session.connection.call)
        if part is None:
            self._session.check()
            return
        self._page.sketchpad.remember(query.drawing)
        lesson = Learn(() if query.method == "detail" else query.drawing, part, query.user)
        if lesson != self._learned and not self._page.options.profile.paused:  # Four screws in a row are one lesson.
            self._learned = lesson
            self._session.connection.call(lesson)
            self._page.options.refresh()

    def _fill(self) -> None:
        if tile := self._grid.tile:
            self._take(partial(inserting.fill, tile.part, preferences.get("InsertMode"), spot=self._page.spot))

    def _replace(self) -> None:
        if tile := self._grid.tile:
            self._take(partial(inserting.replace, tile.part))

    def _enable(self) -> None:
        site, spot = self._page.shown.site, self._page.spot
        hosting = spot and spot.target == inserting.selected_spot().target  # The results go on it, not in its place.
        selected = 0 if hosting else inserting.replaceable()
        self.fill.setVisible(bool(site and site.kind in ("hole", "pocket")))
        self.replace.setVisible(bool(selected))
        self.replace.setText(tr("Replace {count}").format(count=selected))
        self.setEnabled(bool(self._grid.tiles))
        for verdict in self.like, self.unlike:
            verdict.setEnabled(bool(self._page.shown.drawing))

    def _insert_current(self, mode: str | None) -> None:
        if self._grid.tile:
            self.insert(self._grid.tile, mode)

    def _drop(self, spot: inserting.Spot, at: QtCore.QPoint) -> None:
        if self._grid.tile and not covers(self._page, at):
            self.insert(self._grid.tile, None, spot)

    def _judge(self, good: bool) -> None:
        if self._grid.tile:
            self._page.judge(self._grid.tile.part, good)

    def _context_menu(self, at: QtCore.QPoint) -> None:
        tile = self._grid.tile
        if tile is None:
            return

        def fill(menu: QtWidgets.QMenu) -> None:
            self.button.fill(menu)
            entry(menu, tr("Fill every hole like the selected one"), self._fill)
            menu.addSeparator()
            if tile.sizes > 1:
                entry(menu, tr("Choose a size…"), self._offer_sizes)
            entry(menu, tr("More like this"), partial(self._page.judge, tile.part, True), enabled=self.like.isEnabled())
            entry(menu, tr("Not this"), partial(self._page.judge, tile.part, False), enabled=self.like.isEnabled())
            entry(
                menu,
                tr("Draw over its lines"),
                partial(self.trace, tile),
                tr("Put this view on the canvas, to change it"),
            )
            menu.addSeparator()
            entry(menu, tr("Details and features"), self.details.click)
            if other := next((other for other in self._grid.tiles if other is not tile), None):
                text, hint = tr("Compare with “{name}”"), tr("Ctrl+click a result to compare it with the current one")
                entry(menu, text.format(name=other.part.name), partial(self.comparison_wanted.emit, tile, other), hint)
            entry(menu, tr("Open source file"), partial(inserting.open_source, tile.part, self._session.say))

        popup(self._grid, self._grid.viewport().mapToGlobal(at), fill)

    def _offer_sizes(self, at: QtCore.QPoint | None = None) -> None:
        tile = self._grid.tile
        if tile is None or tile.sizes == 1:
            return
        where = at or self._grid.viewport().mapToGlobal(self._grid.sizes_chip(self._grid.currentRow()).bottomLeft())

        def offer(family: Family) -> None:
            popup(self._grid, where, partial(sizes.fill, family, tile.part, self._page.choose_size))

        self._session.connection.call(GetFamily(tile.part, self._page.shown), offer)
