"""The options menu: the ranking method and the user's profiles."""

from functools import partial

import FreeCADGui
from PySide import QtCore, QtWidgets

from sketchretrieval.gui import preferences
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.widgets import ask, choices, entry, tr
from sketchretrieval.service.requests import profiles as requests
from sketchretrieval.service.requests.profiles import Profile


def methods() -> dict[str, tuple[str, str]]:
    """Each method for a whole part, with its name and explanation."""
    return {
        "fused": (tr("Combined (best)"), tr("The cues that help, weighted, with a closer look at the leading parts")),
        "encoder": (tr("Learned encoder"), tr("A small network that was trained on simulated sketches")),
        "orientation": (tr("Orientation map"), tr("Where the lines run, and in which direction")),
        "words": (tr("Visual words (Liu)"), tr("Ring histograms as words, weighted by your profile")),
        "skeleton": (tr("Skeleton (Zhang)"), tr("The skeleton of the outline; inner lines are ignored")),
    }


class Options(QtCore.QObject):
    changed = QtCore.Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.profiles: list[Profile] = []
        session.started.connect(self.refresh)

    @property
    def method(self) -> str:
        return preferences.get("Method") if preferences.get("Method") in methods() else "fused"

    @property
    def profile(self) -> Profile:
        name = preferences.get("Profile")
        return next((profile for profile in self.profiles if profile.name == name), Profile(name, 0, False))

    def refresh(self) -> None:
        self._session.connection.call(requests.ListProfiles(), done=self._take)

    def fill(self, menu: QtWidgets.QMenu) -> None:
        listed = [
            (name, partial(self.choose, "Method", method), explanation, method == self.method)
            for method, (name, explanation) in methods().items()
        ]
        choices(menu, tr("Method"), listed)
        menu.addSeparator()
        current, text = self.profile, tr("{name} ({count:,} learned)")
        explanation = tr("A profile learns from each part that you insert")
        listed = [
            (
                text.format(name=name, count=count),
                partial(self.choose, "Profile", name),
                explanation,
                name == current.name,
            )
            for name, count, _ in sorted({*self.profiles, current})
        ]
        choices(menu, tr("Profile"), listed)
        menu.addSeparator()
        pause = partial(self._edit, requests.PauseProfile(current.name, not current.paused))
        entry(menu, tr("Pause learning"), pause, tr("Keep the profile, but add nothing to it"), checked=current.paused)
        entry(menu, tr("New profile…"), self._new)
        entry(menu, tr("Import a profile…"), self._import)
        entry(menu, tr("Export this profile…"), self._export, enabled=current.sketches > 0)
        entry(menu, tr("Reset this profile…"), self._reset, enabled=current.sketches > 0)
        menu.addSeparator()
        entry(menu, tr("Preferences…"), lambda: FreeCADGui.showPreferences("Sketch Retrieval"))

    def choose(self, setting: str, value: str) -> None:
        preferences.put(setting, value)
        self.changed.emit()

    def _take(self, profiles: list[Profile]) -> None:
        self.profiles = profiles

    def _edit(self, request: requests.EditProfile) -> None:
        """Change a profile, and switch to it."""
        self._session.connection.call(request, done=partial(self.choose, "Profile"))
        self.refresh()

    def _new(self) -> None:
        name, agreed = QtWidgets.QInputDialog.getText(FreeCADGui.getMainWindow(), tr("New profile"), tr("Name"))
        if agreed and name.strip():
            self._edit(requests.CreateProfile(name.strip()))

    def _reset(self) -> None:
        question = tr("Forget the {count:,} choices that “{name}” has learned? This cannot be undone.")
        if ask(question.format(count=self.profile.sketches, name=self.profile.name), tr("Reset")):
            self._edit(requests.ResetProfile(self.profile.name))

    def _export(self) -> None:
        window, kinds = FreeCADGui.getMainWindow(), tr("Profiles") + " (*.json)"
        path, _ = QtWidgets.QFileDialog.getSaveFileName(window, tr("Export profile"), "profile.json", kinds)
        if path:
            self._edit(requests.ExportProfile(self.profile.name, path))

    def _import(self) -> None:
        window, kinds = FreeCADGui.getMainWindow(), tr("Profiles") + " (*.json)"
        path, _ = QtWidgets.QFileDialog.getOpenFileName(window, tr("Import profile"), "", kinds)
        if path:
            self._edit(requests.ImportProfile(path))
