"""The workbench. FreeCAD imports this module while it starts, so everything else waits until first use."""

import os

import FreeCADGui

from sketchretrieval.gui import ADDON, ICONS


class SketchRetrievalWorkbench(FreeCADGui.Workbench):
    MenuText = "Sketch Retrieval"
    ToolTip = "Find the parts of your library from a rough sketch"
    Icon = os.path.join(
        ICONS, "preferences-sketch_retrieval.svg"
    )  # FreeCAD finds the icon of the preferences by this name.

    def Initialize(self) -> None:
        from sketchretrieval.gui import commands, preferences, report

        report.install()
        FreeCADGui.addIconPath(ICONS)
        FreeCADGui.addLanguagePath(os.path.join(ADDON, "translations"))
        FreeCADGui.updateLocale()
        FreeCADGui.addPreferencePage(preferences.Page, self.MenuText)
        names = commands.register()
        self.appendToolbar(self.MenuText, names)
        self.appendMenu(self.MenuText, names)

    def Activated(self) -> None:
        from sketchretrieval.gui import dock

        dock.show()

    def GetClassName(self) -> str:
        return "Gui::PythonWorkbench"


def register() -> None:
    FreeCADGui.addWorkbench(SketchRetrievalWorkbench())
