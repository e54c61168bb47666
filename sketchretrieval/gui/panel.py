"""The panel: one page at a time, over a line for messages and the libraries' status."""

from PySide import QtGui, QtWidgets

from sketchretrieval.gui.libraries.installer import Installer
from sketchretrieval.gui.libraries.page import Libraries, StatusLine
from sketchretrieval.gui.libraries.welcome import Trouble, Welcome
from sketchretrieval.gui.part.details import DetailsPage
from sketchretrieval.gui.results.actions import Actions
from sketchretrieval.gui.results.comparison import ComparisonPage
from sketchretrieval.gui.results.search_page import SearchPage
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.sketching import sketchpad
from sketchretrieval.gui.widgets import Qt, box, column, em, label, row, tool, tr
from sketchretrieval.service.requests.searching import Tile


class Panel(QtWidgets.QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.search = SearchPage(session)
        self.result = Actions(session, self.search)
        self.search.lower.addWidget(self.result)
        self.welcome, self.trouble, self.libraries = Welcome(session), Trouble(session), Libraries(session)
        self.details: DetailsPage | ComparisonPage | None = None
        self._wanted: QtWidgets.QWidget = self.search
        self.pages = QtWidgets.QStackedWidget()
        for page in self.search, self.welcome, self.trouble, self.libraries:
            self.pages.addWidget(page)
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.installer = Installer(session.say)
        dismiss = tool("close", tr("Dismiss"), lambda: session.say(""))
        self._notice = box(column(row((self.message, 1), dismiss), self.installer))
        self._notice.setObjectName("notice")
        self._notice.setStyleSheet(
            "#notice { background: rgba(255, 170, 0, 60) } #notice QLabel, #notice QToolButton { background: none }"
        )
        self._notice.layout().setContentsMargins(*[em(self, 0.3)] * 4)
        self.status = StatusLine(session, self.show_libraries)
        layout = column((self.pages, 1), self._notice, self.status)
        layout.setContentsMargins(*[em(self, 0.25)] * 4)
        self.setLayout(layout)
        self._notice.hide()
        self.setAcceptDrops(True)

        session.changed.connect(self._refresh)
        session.said.connect(self._say)
        session.offered.connect(self.installer.offer)
        self.result.comparison_wanted.connect(self.show_comparison)
        self.result.details_wanted.connect(self.show_details)
        self.libraries.closed.connect(self.show_search)
        self.search.sketchpad.replaced.connect(self.show_search)
        self.search.sketchpad.replaced.connect(lambda: session.say(""))

    def show_search(self) -> None:
        from_details = self._wanted is self.details
        self._turn_to(self.search)
        (self.search.grid if from_details else self.search.sketchpad.canvas).setFocus()

    def show_libraries(self) -> None:
        self.session.check()
        self._turn_to(self.libraries)
        self.libraries.setFocus()

    def show_details(self) -> None:
        if tile := self.search.grid.tile:
            self._open(DetailsPage(self.session, self.result, tile, self.search.shown.drawing))

    def show_comparison(self, first: Tile, second: Tile) -> None:
        self._open(ComparisonPage(self.session.connection, first, second, self))

    def keyPressEvent(self, event: QtGui.QKeyEvent) -> None:
        if event.key() == Qt.Key_Escape and self._wanted is not self.search:
            self.show_search()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        event.setDropAction(Qt.CopyAction)  # With a move, the program that it came from would delete the file.
        event.setAccepted(sketchpad.accepts(event.mimeData()))

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        event.setDropAction(Qt.CopyAction)
        event.setAccepted(self.search.sketchpad.take(event.mimeData()))

    def _open(self, page: DetailsPage | ComparisonPage) -> None:
        page.closed.connect(self.show_search)
        self.pages.addWidget(page)
        self._turn_to(page)
        self.details = page
        page.preview.setFocus()

    def _turn_to(self, page: QtWidgets.QWidget) -> None:
        self._wanted = page
        self._refresh()
        if self.details:
            self.session.connection.disown(self.details, *self.details.findChildren(QtWidgets.QWidget))
            self.pages.removeWidget(self.details)
            self.details.deleteLater()
            self.details = None

    def _refresh(self) -> None:
        session = self.session
        troubled = bool(session.missing or session.failure)
        if troubled:
            self.trouble.explain()
            self.pages.setCurrentWidget(self.trouble)
        elif session.states:
            self.pages.setCurrentWidget(self._wanted)
        else:
            self._wanted = self.search
            self.pages.setCurrentWidget(self.welcome)
        if self._wanted is self.libraries:
            self.libraries.refresh()
        self.status.setVisible(bool(session.states) and not troubled)
        self.status.refresh()

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self.installer.offer(())
        self._notice.setVisible(bool(text) or self.installer.busy)
