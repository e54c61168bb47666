"""Lines over the 3D view, which are no part of any document and cannot be picked."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import FreeCADGui

from sketchretrieval.cad.aliases import Placement
from sketchretrieval.gui.results.grid import MARK

if TYPE_CHECKING:
    from sketchretrieval.cad.reuse.seat import Lines


class Wires:
    def __init__(self) -> None:
        self.lines: Lines = []  # Those on show.
        self._nodes: tuple[Any, Any] | None = None  # The view's scene graph, and ours in it.

    def show(self, lines: Lines, frame: Placement) -> None:
        from pivy import coin

        from sketchretrieval.cad.pieces import matrix_of
        from sketchretrieval.cad.reuse.seat import moved

        self.hide()
        view = FreeCADGui.ActiveDocument and FreeCADGui.ActiveDocument.ActiveView
        if not hasattr(view, "getSceneGraph"):
            return
        self.lines = moved(lines, matrix_of(frame))
        points = [point for line in self.lines for point in line.tolist()]
        pick, light, colour, style = coin.SoPickStyle(), coin.SoLightModel(), coin.SoBaseColor(), coin.SoDrawStyle()
        pick.style, light.model = coin.SoPickStyle.UNPICKABLE, coin.SoLightModel.BASE_COLOR
        colour.rgb, style.lineWidth = MARK.getRgbF()[:3], 3
        coordinates, runs = coin.SoCoordinate3(), coin.SoLineSet()
        coordinates.point.setValues(0, len(points), points)
        runs.numVertices.setValues(0, len(lines), [len(line) for line in lines])
        root, node = self._nodes = view.getSceneGraph(), coin.SoAnnotation()
        for child in pick, light, colour, style, coordinates, runs:
            node.addChild(child)
        root.ref()  # The view may be closed first.
        root.addChild(node)

    def hide(self) -> None:
        if self._nodes:
            root, node = self._nodes
            if root.findChild(node) >= 0:
                root.removeChild(node)
            root.unref()
        self.lines, self._nodes = [], None
