"""What the panel shows while there is nothing to search: the first steps, or what is missing and how to get it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import FreeCAD
from PySide import QtWidgets

from sketchretrieval.cad.paths import python_command
from sketchretrieval.gui.libraries import project
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.widgets import Qt, button, column, em, icon, label, row, tr


class Welcome(QtWidgets.QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        picture = label(centred=True)
        picture.setPixmap(icon("preferences-sketch_retrieval").pixmap(em(self, 4), em(self, 4)))
        self.samples = button(
            tr("Try the sample library"), session.add_samples, tr("Make about 40 parametric parts and index them")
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
        self.command = QtWidgets.QPlainTextEdit(readOnly=True)
        self.command.setMaximumHeight(em(self, 9))
        self.copy = button(tr("Copy"), lambda: QtWidgets.QApplication.clipboard().setText(self.command.toPlainText()))
        self.retry = button(tr("Try again"), session.start)
        self.text.setTextInteractionFlags(Qt.TextSelectableByMouse)
        layout = column(self.title, self.text, self.command, row(self.copy, None, self.retry), None)
        layout.setSpacing(em(self, 0.6))
        self.setLayout(layout)

    def explain(self) -> None:
        missing = self._session.missing
        if missing:
            self.title.setText(tr("Missing packages: {names}").format(names=", ".join(missing)))
            advice = tr("Run this in a terminal, or install the addon with the Addon Manager. Then restart FreeCAD.")
            self.text.setText("\n\n".join([*filter(None, missing.values()), advice]))
            self.command.setPlainText(pip_command(list(missing)))
        else:
            self.title.setText(tr("The search has stopped"))
            self.text.setText(tr("Your index and profiles are safe. This is what it said:"))
            self.command.setPlainText(self._session.failure)


def pip_command(packages: list[str]) -> str:
    """The command that installs packages where the Addon Manager would, in versions that suit FreeCAD's numpy."""
    from importlib.metadata import PackageNotFoundError, version

    target = Path(FreeCAD.getUserAppDataDir(), "AdditionalPythonPackages", "py{}{}".format(*sys.version_info))
    try:
        pin = [f"numpy=={version('numpy')}"]
    except PackageNotFoundError:
        pin = []
    words = [str(python_command()[0]), "-m", "pip", "install", "--upgrade", "--target", str(target), *packages, *pin]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
