"""What can be done with the current result: the buttons under the grid, the context menu and the keys."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide import QtCore, QtWidgets

from sketchretrieval.gui import preferences
from sketchretrieval.gui.placing import inserting
from sketchretrieval.gui.results.search_page import SearchPage
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.units import size_text
from sketchretrieval.gui.widgets import Keys, Qt, attach_menu, choices, covers, entry, popup, row, tool, tr
from sketchretrieval.service.requests.drawings import TraceView
from sketchretrieval.service.requests.profiles import Learn
from sketchretrieval.service.requests.searching import GetFamily, Tile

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

    def __init__(self, session: Session, page: SearchPage) -> None:
        super().__init__()
        self._session, self._page, self._grid = session, page, page.grid
        self._learned: object = None
        self.like = tool("like", tr("More like this (+)"), partial(self._judge, True))
        self.unlike = tool("unlike", tr("Not this (-)"), partial(self._judge, False))
        self.details = tool("info", tr("Details and features (Space)"), self.details_wanted.emit)
        self.button = InsertButton(self._insert_current)
        self.setLayout(row(self.like, self.unlike, self.details, (self.button, 1)))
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

    def insert(self, tile: Tile, mode: str | None, spot: inserting.Spot | None = None) -> None:
        query = self._page.shown
        self._session.say("")
        if not inserting.insert(tile.part, mode or preferences.get("InsertMode"), self._session.say, spot):
            self._session.check()
            return
        self._page.sketchpad.remember(query.drawing)
        lesson = query.drawing, tile.part, query.user
        teaches = query.drawing and query.method != "detail" and not self._page.options.profile.paused
        if teaches and lesson != self._learned:  # Four screws for one sketch are one lesson.
            self._learned = lesson
            self._session.connection.call(Learn(*lesson))
            self._page.options.refresh()

    def trace(self, tile: Tile) -> None:
        self._session.connection.call(TraceView(tile.part, tile.pose), done=self._page.sketchpad.load)

    def _enable(self) -> None:
        self.setEnabled(bool(self._grid.tiles))
        for verdict in self.like, self.unlike:
            verdict.setEnabled(bool(self._page.shown.drawing))

    def _insert_current(self, mode: str | None) -> None:
        if self._grid.tile:
            self.insert(self._grid.tile, mode)

    def _drop(self, at: QtCore.QPoint) -> None:
        if self._grid.tile and not covers(self._page, at) and (spot := inserting.spot_at(at)):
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
            entry(menu, tr("Open source file"), partial(inserting.open_source, tile.part, self._session.say))

        popup(self._grid, self._grid.viewport().mapToGlobal(at), fill)

    def _offer_sizes(self, at: QtCore.QPoint | None = None) -> None:
        tile = self._grid.tile
        if tile is None or tile.sizes == 1:
            return
        where = at or self._grid.viewport().mapToGlobal(self._grid.sizes_chip(self._grid.currentRow()).bottomLeft())

        choose = self._page.choose_size

        def fill(family: list[Part], menu: QtWidgets.QMenu) -> None:
            listed = [
                (
                    f"{part.name}\t{size_text(part.size)}",
                    partial(choose, part),
                    part.file,
                    part.shape == tile.part.shape,
                )
                for part in family
            ]
            choices(menu, tr("Size"), listed)

        self._session.connection.call(
            GetFamily(tile.part), done=lambda family: popup(self._grid, where, partial(fill, family))
        )
