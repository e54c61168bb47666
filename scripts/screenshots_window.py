"""The half of screenshots.py that runs inside FreeCAD. The sketches are drawn by this code, not by a person."""

import cmath
import sys
from itertools import count, pairwise
from pathlib import Path
from xml.etree import ElementTree

import FreeCAD
import FreeCADGui
from PySide import QtCore, QtWidgets

from tests.gui import driver, shapes

SUPPORT = [
    shapes.closed(-1 + 0.7j, 1 + 0.7j, 1 + 0.44j, 0.4 + 0.44j, 0.4 - 0.7j, -0.4 - 0.7j, -0.4 + 0.44j, -1 + 0.44j),
    shapes.circle(0.18, -0.26j),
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


def tour(panel, shot):
    """The frames of the animation: draw, resize, insert, fill the holes."""
    window, page, numbers = FreeCADGui.getMainWindow(), panel.search, count()

    def frame():
        window.findChild(QtWidgets.QWidget, "OverlayRight").hide()
        shot(f"tour-{next(numbers):02}", window)

    document = FreeCAD.newDocument()
    driver.pause(0.5)
    for dock in window.findChildren(QtWidgets.QDockWidget, "Tasks"):
        dock.hide()
    frame()
    outline, hole = wobbly(SUPPORT)
    for stroke in outline[: len(outline) // 2], outline[len(outline) // 2 - 1 :], hole:
        driver.draw(page.sketchpad.canvas, stroke)
        frame()
    assert page.grid.tile.part.name == "Shaft support"
    driver.click(panel.result.details)
    driver.until(lambda: panel.details.dimensions.fields)
    frame()
    driver.type_in(panel.details.dimensions.fields["Length"], "66")
    driver.pause(1)
    frame()
    shot("details")
    driver.click(panel.details.insert)
    (body,) = driver.until(lambda: document.findObjects("PartDesign::Body"))
    FreeCADGui.Selection.clearSelection()
    FreeCADGui.ActiveDocument.toggleTreeItem(body, 2)
    frame()
    page.sketchpad.load(())
    driver.click(page.sketchpad.fit)
    driver.click(*driver.view_point((body.Shape.BoundBox.XMax - 3.6, 0, 6)))
    driver.until(lambda: page.shown.site, 30)
    frame()
    shot("fits")
    driver.click(panel.result.fill)
    driver.click(page.sketchpad.fit)
    FreeCADGui.Selection.clearSelection()
    frame()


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
    tour(panel, shot)
    pad.load(())
    page.filters.words.setText("cap screw")
    driver.until(lambda: session.connection.idle)
    menu("sizes", page.grid.viewport(), page.grid.sizes_chip(0).center())
    page.filters.words.clear()
    sketch(shapes.NUT)
    panel.show_comparison(*page.grid.tiles[:2])
    shot("comparison")
    panel.show_search()
    menu("options", pad.options)
    pad.detail.setChecked(True)
    sketch(KEYWAY)
    shot("detail-mode")
    driver.click(panel.result.details)
    driver.until(lambda: session.connection.idle)
    panel.details.features.reusing.button.click()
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
    session.connection.missing.emit({"scipy": ""})
    shot("missing")


visit, folder = sys.argv[1], Path(sys.argv[2])
if visit == "theme":
    name = f"FreeCAD {folder.name}"
    pack = ElementTree.parse(Path(FreeCAD.getResourceDir(), "Gui", "PreferencePacks", name, f"{name}.cfg"))
    apply(pack.find(".//*[@Name='BaseApp']"), FreeCAD.ParamGet("User parameter:BaseApp"))
else:
    states(folder)
