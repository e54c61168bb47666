"""Runs inside FreeCAD's window, for `benchmarks.screenshots`: shows each part as a user might, and saves the screen."""

import csv
import sys
from pathlib import Path

import FreeCAD
import FreeCADGui
import numpy as np
import Part
from PySide import QtWidgets

from tests.gui import driver

BACKGROUNDS = (  # From top to bottom.
    (0x333365FF, 0x9797AAFF),
    (0xFFFFFFFF, 0xFFFFFFFF),
    (0x1F1F1FFF, 0x1F1F1FFF),
    (0xF7F7F7FF, 0xF7F7F7FF),
    (0x8CA9D6FF, 0xF2F2F2FF),
    (0x505050FF, 0x181818FF),
)
GREYS = ((0.8, 0.8, 0.8), (0.447, 0.475, 0.502), (0.678, 0.71, 0.741))  # FreeCAD's defaults, by version and theme.


def take(part: Path, picture: Path, random: np.random.Generator, radial: bool) -> None:
    settings = FreeCAD.ParamGet("User parameter:BaseApp/Preferences/View")
    top, bottom = BACKGROUNDS[random.integers(len(BACKGROUNDS))]
    settings.SetBool("Gradient", top != bottom and not radial)
    settings.SetBool("RadialGradient", top != bottom and radial)
    for name, colour in (("BackgroundColor", top), ("BackgroundColor2", top), ("BackgroundColor3", bottom)):
        settings.SetUnsigned(name, colour)
    document = FreeCAD.ActiveDocument
    shown = Part.show(Part.read(str(part)))
    shown.ViewObject.ShapeColor = (
        GREYS[random.integers(3)] if random.random() < 0.4 else tuple(random.uniform(0.1, 1, 3))
    )
    shown.ViewObject.DisplayMode = "Flat Lines" if random.random() < 0.7 else "Shaded"
    view = FreeCADGui.ActiveDocument.ActiveView
    view.setCameraType("Perspective" if random.random() < 0.5 else "Orthographic")
    view.setCameraOrientation(FreeCAD.Rotation(*random.normal(size=4)).Q)
    view.fitAll()
    window = FreeCADGui.getMainWindow()
    for overlay in window.findChildren(QtWidgets.QTabWidget, "OverlayRight"):  # The Tasks panel would hide the part.
        overlay.hide()
    whole = random.random() < 0.15
    driver.screenshot(picture, None if whole else window.findChild(QtWidgets.QMdiArea).activeSubWindow().widget())
    document.removeObject(shown.Name)


def main(library: str, folder: str, seed: str) -> None:
    FreeCADGui.activateWorkbench("PartWorkbench")
    FreeCAD.newDocument()
    driver.arrange_window()
    with open(Path(folder, "queries.csv"), newline="", encoding="utf-8") as table:
        for number, row in enumerate(csv.DictReader(table)):
            random = np.random.default_rng([int(seed), number])
            take(Path(library, row["file"]), Path(folder, row["query"]), random, radial=number % 3 == 2)


if __name__ == "window":
    main(*sys.argv[1:])
