"""What fits here, and assembling it."""

import os

import FreeCAD
import FreeCADGui
import pytest
from PySide import QtWidgets
from pytest import approx

from sketchretrieval.cad import samples
from sketchretrieval.cad.samples import drive
from sketchretrieval.cad.samples.model import Model
from tests.gui import driver


@pytest.fixture(scope="session")
def hardware(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hardware")
    for label, recipe in drive.PARTS.items():
        samples.write(folder / f"{label}.FCStd", recipe)
    return folder


@pytest.fixture
def designer(hardware, newcomer):
    newcomer.session.index([str(hardware)])
    newcomer.settle()
    yield newcomer
    newcomer.page.fit_selection(False)


def mount():
    """The sample motor mount, 5 thick, in an Assembly that its own workbench has made and activated."""
    pytest.importorskip("JointObject")
    document = FreeCAD.newDocument()
    FreeCADGui.activateWorkbench("AssemblyWorkbench")
    FreeCADGui.runCommand("Assembly_CreateAssembly")
    FreeCADGui.activateWorkbench("SketchRetrievalWorkbench")
    model = Model(document, "Plate")
    drive.motor_mount(model)
    document.Assembly.addObject(model.body)
    document.recompute()
    for step in model.body.Group:
        step.Visibility = step is model.body.Tip
    return document


def look(toward):
    view = FreeCADGui.ActiveDocument.ActiveView
    view.setViewDirection(toward)
    view.fitAll()
    driver.pause(0.3)


def shot(name):
    if folder := os.environ.get("SKETCHRETRIEVAL_TEST_SCREENSHOTS"):
        driver.screenshot(f"{folder}/{name}.png")


def heights(obj):
    box = obj.Shape.optimalBoundingBox(False, False)
    return approx((box.ZMin, box.ZMax), abs=1e-3)


def test_a_motor_mount_in_under_twenty_clicks(designer, monkeypatch):
    user, document, clicks, click = designer, mount(), [], driver.click
    monkeypatch.setattr(driver, "click", lambda *given: clicks.append(click(*given)))

    def take(point, button, note):
        driver.click(*driver.view_point(point))
        user.settle()
        shot(note.split(":")[0])
        driver.until(lambda: note in user.note, 30)
        assert not user.result.replace.isVisible()  # Also on the motor's shaft, though the motor was inserted.
        driver.click(button)
        assert user.message == ""

    look((0, 0.3, 1))
    driver.click(user.sketchpad.fit)
    take((30, 22, 0), user.result.button, "holes: 4 holes on a 31 mm square")
    look((0, 0.3, -1))
    take((17.2, 15.5, 5), user.result.fill, "Ø3.4 hole: Ø3 shank in Ø3.4, 3 mm in the thread")
    take((63, 0, 5), user.result.button, "Ø22 hole: Ø22 outside in Ø22")
    take((0, 0, 24), user.result.button, "Ø5 shaft: Ø5 bore on Ø5")
    links = [obj for obj in document.Assembly.Group if obj.TypeId == "App::Link"]
    screws = links[1:5]
    assert [heights(obj) for obj in links] == [(-38, 24), *[(-3, 8)] * 4, (-2, 5), (5, 21)]

    document.Pad.Length = 8
    document.recompute()
    assert [heights(obj) for obj in links] == [(-38, 24), *[(0, 11)] * 4, (1, 8), (8, 24)]
    FreeCADGui.Selection.clearSelection()
    driver.xdotool("keydown", "ctrl")
    for screw in screws:
        driver.click(*driver.view_point((screw.Shape.BoundBox.Center.x + 2.1, screw.Shape.BoundBox.Center.y, 11)))
    driver.xdotool("keyup", "ctrl")
    shot("replace")
    driver.until(lambda: "4 mm in the thread" in user.note, 30)
    assert user.result.replace.text() == "Replace 4"
    driver.click(user.result.replace)
    assert [heights(obj) for obj in screws] == [(-4, 11)] * 4
    assert len(clicks) == 14

    bill = document.Assembly.newObject("Assembly::BomGroup").newObject("Assembly::BomObject")
    bill.columnsNames = ["Name", "Quantity"]
    document.recompute()
    rows = [(bill.get(f"A{row}"), bill.get(f"B{row}")) for row in range(2, len(bill.getUsedCells()) // 2 + 1)]
    names = ["Plate", "Stepper motor NEMA 17", "Cap screw M3x12", "Ball bearing 608", "Belt pulley"]
    assert rows == list(zip(names, [1, 1, 4, 1, 1], strict=True))
    FreeCADGui.Selection.clearSelection()
    look((-0.5, 1, -0.6))
    shot("done")


def test_a_ghost_snaps_to_a_hole_and_a_misfit_offers_the_size_that_fits(designer):
    user, document = designer, mount()
    look((0, 0.3, -1))
    user.filters.words.setText("m6x16")
    assert user.labels == ["Cap screw M6x16"]
    x, y = driver.on_screen(user.grid.viewport(), user.tile_point())
    hole = driver.on_screen(*driver.view_point((82.8, 19, 5)))
    driver.focus(user.grid)
    driver.xdotool("mousemove", x, y, "mousedown", 1)
    driver.xdotool("mousemove", x - 30, y, "mousemove", hole[0] - 40, hole[1], "mousemove", *hole)
    ghost = driver.until(lambda: user.grid.ghost)
    driver.until(lambda: ghost.place and ghost.place.misfit == "its shank is Ø6, and the hole Ø5.5", 30)
    assert tuple(ghost.place.move.Base) == approx((82, 19, 5 - 16))
    shot("ghost")
    driver.xdotool("key", "f")
    driver.until(lambda: ghost.place.move.Rotation.multVec(FreeCAD.Vector(0, 0, 1)).z < -0.99, 30)
    driver.xdotool("key", "f", "r")
    driver.until(lambda: ghost.place.move.Rotation.multVec(FreeCAD.Vector(1, 0, 0)).y > 0.99, 30)

    def offered():
        dialog = driver.App.activeModalWidget()
        return isinstance(dialog, QtWidgets.QMessageBox) and len(dialog.buttons()) == 3 and dialog

    def accept(dialog):
        shot("misfit")
        driver.answer("Insert the size that fits", seen)[1](dialog)

    seen = []
    with driver.meanwhile((offered, accept)):
        driver.xdotool("mouseup", 1)
    assert "“Cap screw M5x12” does: Ø5 shank in Ø5.5, 7 mm beyond the plate" in seen[0]
    (screw,) = [obj for obj in document.Assembly.Group if obj.TypeId == "App::Link"]
    assert (screw.Label, heights(screw)) == ("Cap screw M5x12 (1)", (-7, 10))
    driver.until(lambda: user.panel.window().focusWidget() is user.grid, 5)
