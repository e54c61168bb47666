"""Lines over the 3D view, which are no part of any document and cannot be picked.

They go there as Inventor text, since some builds of FreeCAD cannot hand their scene graph to their own pivy.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import FreeCAD
import FreeCADGui

from sketchretrieval.cad.aliases import Placement
from sketchretrieval.gui.results.grid import MARK

if TYPE_CHECKING:
    from sketchretrieval.cad.reuse.seat import Lines

NAME = "SketchRetrievalWires"
SCENE = """#Inventor V2.1 ascii
Annotation {{
  PickStyle {{ style UNPICKABLE }} LightModel {{ model BASE_COLOR }} DrawStyle {{ lineWidth 3 }}
  BaseColor {{ rgb {colour} }} Coordinate3 {{ point [ {points} ] }} LineSet {{ numVertices [ {counts} ] }}
}}"""


class Wires:
    def __init__(self) -> None:
        self.lines: Lines = []  # Those on show.
        self._document = ""  # Its name: to call a view whose document has been closed crashes FreeCAD.

    def show(self, lines: Lines, frame: Placement) -> None:
        from sketchretrieval.cad.pieces import matrix_of
        from sketchretrieval.cad.reuse.seat import moved

        self.hide()
        view = FreeCADGui.ActiveDocument and FreeCADGui.ActiveDocument.ActiveView
        if hasattr(view, "setAnnotation"):
            self._document, self.lines = FreeCADGui.ActiveDocument.Document.Name, moved(lines, matrix_of(frame))
            points = ", ".join(f"{x} {y} {z}" for line in self.lines for x, y, z in line.tolist())
            colour, counts = f"{MARK.redF()} {MARK.greenF()} {MARK.blueF()}", ", ".join(str(len(one)) for one in lines)
            view.setAnnotation(NAME, SCENE.format(colour=colour, points=points, counts=counts))

    def hide(self) -> None:
        if self._document in FreeCAD.listDocuments():
            for view in FreeCADGui.getDocument(self._document).mdiViewsOfType("Gui::View3DInventor")[:1]:
                with suppress(KeyError):  # Another document has taken the name.
                    view.removeAnnotation(NAME)
        self.lines, self._document = [], ""
