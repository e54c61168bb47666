"""The libraries: the page that lists them with their skipped files, and the panel's status line."""

from pathlib import Path

from PySide import QtCore, QtWidgets

from sketchretrieval.gui.libraries import project
from sketchretrieval.gui.libraries.installer import Installer
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.widgets import Qt, Scrolling, Slot, ask, button, column, em, label, row, tip, tool, tr
from sketchretrieval.service.requests.libraries import LibraryState, Progress

BEHIND = ("stale", "never indexed")


def name_of(folder: str) -> str:
    return Path(folder).name or folder


def summary(states: list[LibraryState]) -> str:
    """How many parts there are, and the worst of the libraries' states."""
    texts = {
        "": tr("checking…"),
        "unusable": tr("cannot be used"),
        "missing": tr("folder not found"),
        "never indexed": tr("not indexed yet"),
        "stale": tr("files have changed"),
        "current": tr("up to date"),
    }
    parts, skipped = sum(state.parts for state in states), sum(len(state.skipped) for state in states)
    words = [tr("1 part") if parts == 1 else tr("{count:,} parts").format(count=parts)]
    words += [next(text for status, text in texts.items() if any(state.status == status for state in states))]
    words += [tr("{count:,} skipped").format(count=skipped)] * bool(skipped)
    return " · ".join(words)


def progress_text(progress: Progress) -> str:
    if not progress.total:
        return tr("Making the samples…") if progress.building else tr("Looking for parts…")
    text = tr("Making {done} of {total}") if progress.building else tr("Indexing {done:,} of {total:,}")
    text = tr("Preparing this method: {done:,} of {total:,}") if progress.preparing else text
    text = text.format(done=progress.done, total=progress.total)
    if not progress.seconds_left:
        return text
    seconds = max(1, round(progress.seconds_left))
    left = tr("{seconds} s left") if seconds < 90 else tr("{minutes} min left")
    return f"{text} · {left.format(seconds=seconds, minutes=round(seconds / 60))}"


class StatusLine(QtWidgets.QWidget):
    def __init__(self, session: Session, show_libraries: Slot) -> None:
        super().__init__()
        self._session = session
        self.text = label()
        self.bar = QtWidgets.QProgressBar(textVisible=False)
        self.bar.setFixedHeight(em(self, 0.4))
        self.libraries = tool("libraries", tr("Libraries and skipped files"), show_libraries)
        self.renew = button(tr("Update"), self._update, tr("Index what is new or changed"))
        self.cancel = button(tr("Cancel"), session.cancel, tr("Stop indexing, and keep the parts done so far"))
        self.setLayout(column(self.bar, row(self.libraries, (self.text, 1), self.renew, self.cancel)))

    def refresh(self) -> None:
        states, progress = list(self._session.states.values()), self._session.progress
        self.bar.setVisible(bool(progress))
        self.cancel.setVisible(bool(progress and not progress.preparing))
        self.renew.setVisible(not progress and any(state.status in BEHIND and state.updatable for state in states))
        if progress:
            self.bar.setRange(0, progress.total)
            self.bar.setValue(progress.done)
            self.text.setText(progress_text(progress))
        elif states:
            self.text.setText(summary(states))

    def _update(self) -> None:
        self._session.index([state.folder for state in self._session.states.values() if state.status in BEHIND])


class Card(QtWidgets.QFrame):
    """One library."""

    def __init__(self, session: Session, state: LibraryState) -> None:
        super().__init__()
        self._session, self.library = session, state
        self.state = label(summary([state]) + (" · " + tr("shared, read-only") if state.shared else ""))
        self.renew = tool("index", tr("Index what is new or changed"), lambda: session.index([state.folder]))
        self.remove = tool("clear", tr("Remove this library. Its files stay as they are."), self._remove)
        where = QtWidgets.QLineEdit(state.folder, readOnly=True, toolTip=tip(state.folder))
        self.skipped = QtWidgets.QPlainTextEdit(readOnly=True, accessibleName=tr("Skipped files"))
        self.skipped.setPlainText("\n\n".join(f"{file}\n{reason}" for file, reason in state.skipped))
        self.skipped.setFixedHeight(em(self, min(12, 1 + 4 * len(state.skipped))))
        title = row((label(name_of(state.folder), bold=True), 1), self.renew, self.remove)
        self.installer = Installer(session.say)
        self.installer.offer(state.packages, self.renew.click)
        layout = column(title, where, self.state, *map(label, state.notices), self.skipped, self.installer)
        layout.setContentsMargins(0, 0, 0, em(self, 0.6))
        self.setLayout(layout)
        self.skipped.setVisible(bool(state.skipped))

    def _remove(self) -> None:
        question = tr("Remove {folder} from the search, and delete its index? Its files stay as they are.")
        if ask(question.format(folder=self.library.folder), tr("Remove")):
            self._session.remove(self.library.folder)


class Libraries(QtWidgets.QWidget):
    closed = QtCore.Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.cards: list[Card] = []
        self.back = tool("back", tr("Back to the search (Esc)"), self.closed.emit)
        self.add = button(tr("Add a folder…"), lambda: project.add_folder(session), tr("Index any folder of parts"))
        self.samples = button(tr("Add samples"), session.add_samples, tr("Make about 50 parts and index them"))
        self._list = Scrolling(column())
        title = row(self.back, (label(tr("Libraries"), bold=True), 1))
        self.setLayout(column(title, (self._list, 1), row(self.add, self.samples)))
        self.setFocusPolicy(Qt.ClickFocus)

    def refresh(self) -> None:
        states = list(self._session.states.values())
        if states != [card.library for card in self.cards]:
            self.cards = [Card(self._session, state) for state in states]
            self._list.fill(column(*self.cards, None))
