"""The ways into the design."""

import FreeCAD
import FreeCADGui
import Part
import pytest
from PySide import QtCore, QtWidgets

from tests.gui import driver, shapes


def find(user, words):
    user.filters.words.setText(words)
    assert len(user.labels) == 1


def insert_as(user, text, *steps):
    arrow = QtCore.QPoint(user.result.button.width() - 5, user.result.button.height() // 2)
    driver.pick(user.result.button, text, *steps, point=arrow)
    return FreeCADGui.Selection.getSelection()


def workpiece():
    """A Body, 200 x 120 x 10 around the Z axis, seen from above."""
    body = shapes.body(FreeCAD.newDocument(), "Workpiece", shapes.PLATE, 100, 10)
    view = FreeCADGui.ActiveDocument.ActiveView
    view.viewTop()
    view.fitAll()
    driver.pause(0.3)
    return body


def test_enter_inserts_a_mesh_and_a_step_into_a_new_document(user):
    user.sketch(shapes.CROSS)
    driver.press(user.canvas, "Return")
    find(user, "star")
    driver.click(user.result.button)
    cross, star = FreeCAD.ActiveDocument.Objects
    assert (cross.TypeId, star.TypeId) == ("Mesh::Feature", "Part::Feature")
    driver.until(lambda: user.panel.isAncestorOf(user.panel.window().focusWidget()), 5)
    assert not cross.Mesh.BoundBox.intersect(star.Shape.BoundBox)
    assert FreeCADGui.Selection.getSelection() == [star]
    for centre in cross.Mesh.BoundBox.Center, star.Shape.BoundBox.Center:
        widget, point = driver.view_point(centre)
        assert widget.rect().contains(point)


def test_arrow_keys_choose_among_results(user):
    user.sketch(shapes.STAR)
    second = user.labels[1]
    driver.press(user.canvas, "Down", "Right", "Return")
    assert FreeCADGui.Selection.getSelection()[0].Label == second


def test_insert_the_shape_and_a_new_body(user):
    find(user, "bracket")
    (solid,) = insert_as(user, "Insert the shape")
    assert FreeCAD.ActiveDocument.Objects == [solid]
    (body,) = insert_as(user, "Insert as a new Body")
    assert (solid.TypeId, body.TypeId) == ("Part::Feature", "PartDesign::Body")
    assert [solid.Shape.Volume, body.Shape.Volume] == pytest.approx([20475, 20475])


def test_a_link_offers_to_save(user, tmp_path):
    find(user, "bracket")
    document = FreeCAD.newDocument()
    assert insert_as(user, "Insert a link", driver.answer("Cancel")) == []
    assert document.Objects == []
    (link,) = insert_as(user, "Insert a link", driver.answer("Save"), driver.enter(tmp_path / "design.FCStd"))
    assert (link.TypeId, link.Document, document.FileName) == ("App::Link", document, str(tmp_path / "design.FCStd"))
    assert link.LinkedObject.Document.FileName.endswith("bracket.FCStd")
    assert FreeCADGui.ActiveDocument.Document == document


def test_it_goes_into_the_active_part(user):
    container = FreeCAD.newDocument().addObject("App::Part", "Machine")
    FreeCADGui.ActiveDocument.ActiveView.setActiveObject("part", container)
    find(user, "star")
    driver.click(user.result.button)
    assert [obj.Label for obj in container.Group] == ["star"]


def active_assembly():
    """A new Assembly, made and activated by its own workbench."""
    document = FreeCAD.newDocument()
    FreeCADGui.activateWorkbench("AssemblyWorkbench")
    FreeCADGui.runCommand("Assembly_CreateAssembly")
    driver.pause(0.3)
    assert FreeCADGui.ActiveDocument.getInEdit() is not None
    return document.Assembly


def test_it_goes_into_the_active_assembly_by_double_click_and_by_drag(user):
    pytest.importorskip("JointObject")
    assembly = active_assembly()
    FreeCADGui.activateWorkbench("SketchRetrievalWorkbench")
    find(user, "bracket")
    user.click_tile(times=2)
    assert user.message == ""
    find(user, "m8")
    x, y = driver.on_screen(user.grid.viewport(), user.tile_point())
    driver.drag([(x, y), (x - 30, y), driver.on_screen(*driver.view_point((-20, 0, 20)))])
    assert user.message == ""
    labels = [obj.getLinkedObject().Label for obj in assembly.Group if hasattr(obj, "Shape")]
    assert labels == ["Bracket", "Nut M8"]


def test_it_lands_on_the_selected_face(user):
    workpiece()
    find(user, "star")
    driver.click(*driver.view_point((10, 10, 10)))
    driver.click(user.result.button)
    (star,) = FreeCADGui.Selection.getSelection()
    assert (star.Shape.BoundBox.ZMin, star.Shape.BoundBox.ZMax) == pytest.approx((10, 15))
    assert star.Shape.BoundBox.Center.Length < 20


def test_drag_into_the_3d_view(user):
    document = workpiece().Document
    find(user, "m8")
    count = len(document.Objects)
    x, y = driver.on_screen(user.grid.viewport(), user.tile_point())
    driver.drag([(x, y), (x, y - 30), driver.on_screen(user.canvas)])
    assert len(document.Objects) == count

    driver.drag([(x, y), (x - 30, y), driver.on_screen(*driver.view_point((60, -30, 10)))])
    (nut,) = document.Objects[count:]
    assert tuple(nut.Shape.BoundBox.Center) == pytest.approx((60, -30, 13.2), abs=1)
    assert QtWidgets.QWidget.mouseGrabber() is None


def test_a_changed_source_is_not_inserted(newcomer, tmp_path):
    shapes.write_mesh(Part.makeBox(1, 2, 3), tmp_path / "block.stl")
    newcomer.session.index([str(tmp_path)])
    assert newcomer.labels == ["block"]
    shapes.write_mesh(Part.makeTorus(20, 5), tmp_path / "block.stl")
    document = FreeCAD.newDocument()
    newcomer.click_tile(times=2)
    assert "changed" in newcomer.message
    assert document.Objects == []
    assert newcomer.panel.status.renew.isVisible()


def test_nothing_is_inserted_into_an_open_sketch(user):
    document = workpiece().Document
    find(user, "star")
    count = len(document.Objects)
    FreeCADGui.ActiveDocument.setEdit(document.PadSketch)
    driver.pause(0.3)
    user.result.button.click()
    FreeCADGui.ActiveDocument.resetEdit()
    assert user.panel.message.text() == "Close the sketch “PadSketch” first: it is open for editing."
    assert len(document.Objects) == count
