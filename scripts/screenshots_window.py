"""The half of screenshots.py that runs inside FreeCAD. The sketches are drawn by this code, not by a person."""

import cmath
import sys
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import FreeCAD
import FreeCADGui
from PySide import QtCore, QtWidgets

from tests.gui import driver, shapes

ROD = [
    shapes.circle(0.42, -0.72),
    shapes.circle(0.26, -0.72),
    shapes.circle(0.24, 0.9),
    shapes.circle(0.12, 0.9),
    [-0.36 - 0.2j, 0.68 - 0.11j],
    [-0.36 + 0.2j, 0.68 + 0.11j],
]
KEYWAY = [
    [*(cmath.rect(0.7, angle / 10) + 0.15j for angle in range(-12, 44, 2)), -0.25 - 0.8j, 0.25 - 0.8j, 0.25 - 0.5j]
]


def wobbly(strokes):
    for number, stroke in enumerate(strokes):
        points = [
            a + (b - a) * i / n for a, b in pairwise(stroke) for n in [1 + int(abs(b - a) * 12)] for i in range(n)
        ]
        points.append(stroke[-1])
        yield [
            point + cmath.rect(0.018, number + i * 0.11 + 4 * point.real + 3 * point.imag)
            for i, point in enumerate(points)
        ]


def apply(group, settings):
    """Copy a preference pack into the user's settings."""
    setters = {"FCText": ("SetString", str), "FCUInt": ("SetUnsigned", int), "FCInt": ("SetInt", int)}
    setters |= {"FCBool": ("SetBool", int), "FCFloat": ("SetFloat", float)}
    for item in group:
        if item.tag == "FCParamGroup":
            apply(item, settings.GetGroup(item.get("Name")))
        else:
            setter, kind = setters[item.tag]
            getattr(settings, setter)(item.get("Name"), kind(item.get("Value", item.text or "")))


def states(folder):
    driver.arrange_window()
    FreeCADGui.activateWorkbench("SketchRetrievalWorkbench")
    from sketchretrieval.gui import dock

    panel = dock.show()
    session, page, pad = panel.session, panel.search, panel.search.sketchpad

    def shot(name, widget=None, wait=True):
        driver.until(lambda: session.connection.idle or not wait)
        driver.screenshot(folder / f"{name}.png", widget or dock.dock())

    def sketch(strokes):
        pad.load(())
        driver.draw(pad.canvas, *wobbly(strokes))
        driver.until(lambda: session.connection.idle)

    def menu(name, widget, point=None):
        with driver.meanwhile((driver.App.activePopupWidget, lambda popup: (shot(name), popup.close()))):
            driver.click(widget, point)

    shot("welcome")
    driver.click(panel.welcome.samples)
    driver.until(lambda: session.progress.seconds_left and len(page.grid.tiles) > 5)
    shot("indexing", wait=False)
    shot("listing")
    sketch(ROD)
    driver.press(pad.canvas, "Return")
    FreeCADGui.Selection.clearSelection()
    driver.xdotool("mousemove", *driver.on_screen(pad.canvas))
    FreeCADGui.ActiveDocument.toggleTreeItem(FreeCAD.ActiveDocument.Body, 2)
    driver.pause(0.5)
    FreeCADGui.getMainWindow().findChild(QtWidgets.QWidget, "OverlayRight").hide()
    shot("window", FreeCADGui.getMainWindow())
    driver.click(panel.result.details)
    shot("details")
    sketch(shapes.NUT)
    menu("sizes", page.grid.viewport(), page.grid.sizes_chip(0).center())
    menu("options", pad.options)
    pad.detail.setChecked(True)
    sketch(KEYWAY)
    shot("detail-mode")
    driver.click(panel.result.details)
    driver.until(lambda: session.connection.idle)
    panel.details.features.button.click()
    shot("reuse")
    pad.detail.setChecked(False)
    sketch(shapes.SCRIBBLE)
    shot("nothing-close")
    sketch(shapes.BRACKET)
    menu("history", pad.history)
    driver.click(page.filters.more)
    page.filters.words.setText("bracket")
    page.filters.largest.setText("10 cm")
    shot("filters")
    FreeCADGui.getMainWindow().resizeDocks([dock.dock()], [280], QtCore.Qt.Horizontal)
    page.filters.words.clear()
    page.filters.more.click()
    shot("narrow")
    FreeCADGui.getMainWindow().resizeDocks([dock.dock()], [350], QtCore.Qt.Horizontal)
    session.say("")
    (samples,) = session.states
    Path(samples, "download.step").write_text("<html>")
    Path(samples, "old bracket.FCStd").touch()
    session.index([samples])
    panel.show_libraries()
    shot("libraries")
    with driver.meanwhile(
        (driver.App.activeModalWidget, lambda dialog: (shot("preferences", dialog), dialog.reject()))
    ):
        FreeCADGui.showPreferences("Sketch Retrieval")
    session.connection.missing.emit({"numba": "", "trimesh": ""})
    shot("missing")


visit, folder = sys.argv[1], Path(sys.argv[2])
if visit == "theme":
    name = f"FreeCAD {folder.name}"
    pack = ElementTree.parse(Path(FreeCAD.getResourceDir(), "Gui", "PreferencePacks", name, f"{name}.cfg"))
    apply(pack.find(".//*[@Name='BaseApp']"), FreeCAD.ParamGet("User parameter:BaseApp"))
else:
    states(folder)
