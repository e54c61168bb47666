"""The commands of the toolbar and menu."""

import os
from collections.abc import Callable
from typing import NamedTuple

import FreeCADGui

from sketchretrieval.errors import InputError
from sketchretrieval.gui import ICONS, dock
from sketchretrieval.gui.libraries import project
from sketchretrieval.gui.panel import Panel
from sketchretrieval.gui.resizing.command import make_selection_editable
from sketchretrieval.gui.widgets import tr


class Command(NamedTuple):
    """Every command opens the panel first, so a closed one always comes back."""

    icon: str
    text: str
    tooltip: str
    run: Callable[[Panel], None]

    def GetResources(self) -> dict[str, str]:
        return {"Pixmap": os.path.join(ICONS, f"{self.icon}.svg"), "MenuText": self.text, "ToolTip": self.tooltip}

    def Activated(self) -> None:
        self.run(dock.show())


def register() -> list[str]:
    commands = {
        "SketchRetrieval_Panel": Command(
            "preferences-sketch_retrieval",
            tr("Search by sketch"),
            tr("Show the panel, where you draw a part to find it"),
            Panel.show_search,
        ),
        "SketchRetrieval_Index": Command(
            "index",
            tr("Index library"),
            tr("Index the open documents and the active document's folder"),
            lambda panel: project.index_project(panel.session),
        ),
        "SketchRetrieval_Libraries": Command(
            "libraries",
            tr("Libraries"),
            tr("Add and remove folders, and see which files were skipped"),
            Panel.show_libraries,
        ),
        "SketchRetrieval_FindSimilar": Command(
            "similar", tr("Find similar"), tr("Find the parts that look like the selected object"), _find_similar
        ),
        "SketchRetrieval_Fits": Command(
            "fit",
            tr("What fits here"),
            tr("Find the parts that fit the selected hole, shaft, pocket or face"),
            _find_fits,
        ),
        "SketchRetrieval_UseSketch": Command(
            "sketch",
            tr("Search by the selected sketch"),
            tr("Find the parts that have the shape and size of the selected Sketcher sketch or flat face"),
            lambda panel: panel.search.sketchpad.use_selected_sketch(),
        ),
        "SketchRetrieval_MakeEditable": Command(
            "history",
            tr("Make editable"),
            tr("Rebuild the selected solid as a Body of sketches and features"),
            lambda panel: make_selection_editable(panel.session.say),
        ),
    }
    for name, command in commands.items():
        FreeCADGui.addCommand(name, command)
    return list(commands)


def _find_fits(panel: Panel) -> None:
    panel.show_search()
    panel.search.fit_selection()


def _find_similar(panel: Panel) -> None:
    from sketchretrieval.cad import live

    selected = FreeCADGui.Selection.getSelection()
    try:
        if not selected:
            raise InputError(tr("Select an object first."))
        panel.search.find_similar(selected[0].Label, live.mesh_of(selected[0]))
    except InputError as error:
        panel.session.say(str(error))
