"""The see-through part that follows a drag across the 3D view, and snaps to the hole under the pointer."""

from __future__ import annotations

import logging
from functools import cached_property
from typing import TYPE_CHECKING

import FreeCAD
import FreeCADGui
from PySide import QtCore

from sketchretrieval.cad.insert.spot import Spot
from sketchretrieval.errors import InputError
from sketchretrieval.gui.placing import pointing
from sketchretrieval.gui.widgets import Qt, tr

if TYPE_CHECKING:
    from sketchretrieval.cad.insert.placing import Place
    from sketchretrieval.cad.insert.snapping import Snapper
    from sketchretrieval.gui.placing.figure import Figure
    from sketchretrieval.parts import Mesh, Part

log = logging.getLogger(__name__)
_FITS, _FREE, _MISFIT = "limegreen", "dodgerblue", "red"


class Ghost:
    """One drag. It adds nothing to the document."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.place: Place | None = None  # Where it is shown.
        self._flip, self._turn, self._at = False, 0, QtCore.QPoint()
        self._figure: Figure | None = None
        self._later = QtCore.QTimer(singleShot=True)  # Moves that come while one is being worked out are skipped.
        self._later.timeout.connect(self._follow)

    def move(self, screen: QtCore.QPoint) -> None:
        self._at = screen
        self._later.start(0)

    def key(self, key: int) -> bool:
        """Whether the key is one of its own: F flips it, and R turns it."""
        if key not in (Qt.Key_F, Qt.Key_R):
            return False
        self._flip, self._turn = self._flip ^ (key == Qt.Key_F), self._turn + (key == Qt.Key_R)
        self._later.start(0)
        return True

    def finish(self, screen: QtCore.QPoint) -> Spot | None:
        """Where it was dropped; None outside the documents' area."""
        self._at = screen
        try:
            self._follow()
            if self.place and self.place.spot.target:
                return self.place.spot
            spot = pointing.spot_at(screen)
            return spot._replace(flip=self._flip, turn=self._turn) if spot and spot.at else spot
        finally:
            self.close()

    def close(self) -> None:
        self._later.stop()
        if self._figure:
            self._figure.hide()
            self._figure.deleteLater()
            FreeCADGui.getMainWindow().statusBar().clearMessage()
        self._figure = None

    @cached_property
    def _tools(self) -> tuple[Mesh, Snapper] | None:
        """None if the part cannot be read, which dropping it then reports."""
        from sketchretrieval.cad import source
        from sketchretrieval.cad.insert.placing import Placer
        from sketchretrieval.cad.insert.snapping import Snapper
        from sketchretrieval.cad.measure import layout

        try:
            mesh = layout.exact_mesh(source.shown(self.part))
        except InputError as error:
            log.info("%s has no ghost: %s", self.part.name, error)
            return None
        return mesh, Snapper(Placer(mesh, FreeCAD.ActiveDocument))

    def _follow(self) -> None:
        from sketchretrieval.gui.placing.figure import Figure

        self.place = None
        if not (ray := pointing.ray_at(self._at)) or not self._tools:
            return self.close()
        mesh, snapper = self._tools
        picked = ray.picked._replace(flip=self._flip, turn=self._turn)
        place = self.place = snapper.place(picked, ray.point, ray.way, ray.slack)
        self._figure = self._figure or Figure(mesh)
        self._figure.put(place.move, _MISFIT if place.misfit else _FITS if place.fits else _FREE)
        misfit = tr("It does not fit: {why}.").format(why=place.misfit) if place.misfit else ""
        FreeCADGui.getMainWindow().statusBar().showMessage(f"{misfit} {tr('F flips it, R turns it, Esc cancels.')}")
