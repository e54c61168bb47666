"""What the panel shows while there is nothing to search: the first steps, or what is missing and how to get it."""

from PySide import QtWidgets

from sketchretrieval.gui.libraries import project
from sketchretrieval.gui.libraries.installer import Installer
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.widgets import Qt, button, column, em, icon, label, row, tr


class Welcome(QtWidgets.QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        picture = label(centred=True)
        picture.setPixmap(icon("preferences-sketch_retrieval").pixmap(em(self, 4), em(self, 4)))
        self.samples = button(
            tr("Try the sample library"), session.add_samples, tr("Make about 50 parts and index them")
        )
        self.project = button(
            tr("Index this project"),
            lambda: project.index_project(session),
            tr("Index the open documents and the active document's folder"),
        )
        self.folder = button(tr("Add a folder…"), lambda: project.add_folder(session), tr("Index any folder of parts"))
        layout = column(
            None,
            picture,
            label(tr("Find a part by drawing it"), bold=True, centred=True),
            label(tr("First choose the parts to search. Their files are only read, never changed."), centred=True),
            self.project,
            self.folder,
            self.samples,
            None,
            None,
        )
        layout.setSpacing(em(self, 0.6))
        layout.setContentsMargins(em(self), 0, em(self), 0)
        self.setLayout(layout)


class Trouble(QtWidgets.QWidget):
    """Shown when the backend cannot run."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.title, self.text = label(bold=True), label()
        self.cause = QtWidgets.QPlainTextEdit(readOnly=True)
        self.cause.setMaximumHeight(em(self, 9))
        self.installer = Installer(self.cause.setPlainText)
        self.retry = button(tr("Try again"), session.start)
        self.text.setTextInteractionFlags(Qt.TextSelectableByMouse)
        layout = column(self.title, self.text, self.cause, row((self.installer, 1), None, self.retry), None)
        layout.setSpacing(em(self, 0.6))
        self.setLayout(layout)

    def explain(self) -> None:
        missing = self._session.missing
        if missing:
            self.title.setText(tr("Missing packages: {names}").format(names=", ".join(missing)))
            self.text.setText(tr("Official builds of FreeCAD have them, and the search cannot work without."))
            self.cause.setPlainText("\n".join(filter(None, missing.values())))
        else:
            self.title.setText(tr("The search has stopped"))
            self.text.setText(tr("Your index and profiles are safe. This is what it said:"))
            self.cause.setPlainText(self._session.failure)
        self.installer.offer(list(missing), self._session.start)
