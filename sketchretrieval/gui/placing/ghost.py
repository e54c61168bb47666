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
    from sketchretrieval.cad.aliases import Placement
    from sketchretrieval.cad.insert.placing import Place
    from sketchretrieval.cad.insert.snapping import Snapper
    from sketchretrieval.parts import Mesh, Part

log = logging.getLogger(__name__)
_FITS, _FREE, _MISFIT = (0.2, 0.8, 0.3), (0.3, 0.6, 1.0), (1.0, 0.2, 0.2)


class Ghost:
    """One drag. It adds nothing to the document."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.place: Place | None = None  # Where it is shown.
        self._flip, self._turn, self._at = False, 0, QtCore.QPoint()
        self._figure: _Figure | None = None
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
            self._figure.remove()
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
        self.place = None
        if not (ray := pointing.ray_at(self._at)) or not self._tools:
            return self.close()
        mesh, snapper = self._tools
        picked = ray.picked._replace(flip=self._flip, turn=self._turn)
        place = self.place = snapper.place(picked, ray.point, ray.way, ray.slack)
        self._figure = self._figure or _Figure(mesh)
        self._figure.show(place.move, _MISFIT if place.misfit else _FITS if place.fits else _FREE)
        misfit = tr("It does not fit: {why}.").format(why=place.misfit) if place.misfit else ""
        FreeCADGui.getMainWindow().statusBar().showMessage(f"{misfit} {tr('F flips it, R turns it, Esc cancels.')}")


class _Figure:
    """Triangles in the active view, drawn over what is there, since a screw is mostly inside its hole."""

    def __init__(self, mesh: Mesh) -> None:
        from pivy import coin

        self._scene, self._root = FreeCADGui.ActiveDocument.ActiveView.getSceneGraph(), coin.SoAnnotation()
        self._transform, self._material = coin.SoTransform(), coin.SoMaterial()
        style, hints, points, faces = (
            coin.SoPickStyle(),
            coin.SoShapeHints(),
            coin.SoCoordinate3(),
            coin.SoIndexedFaceSet(),
        )
        style.style, self._material.transparency = coin.SoPickStyle.UNPICKABLE, 0.45
        hints.vertexOrdering, hints.shapeType, hints.creaseAngle = hints.COUNTERCLOCKWISE, hints.SOLID, 0.7
        points.point.setValues(0, len(mesh.vertices), mesh.vertices.tolist())
        corners = [index for face in mesh.faces.tolist() for index in (*face, -1)]
        faces.coordIndex.setValues(0, len(corners), corners)
        for node in style, hints, self._transform, self._material, points, faces:
            self._root.addChild(node)
        self._scene.addChild(self._root)

    def show(self, move: Placement, colour: tuple[float, float, float]) -> None:
        self._transform.translation.setValue(*move.Base)
        self._transform.rotation.setValue(*move.Rotation.Q)
        self._material.diffuseColor.setValue(*colour)

    def remove(self) -> None:
        self._scene.removeChild(self._root)
