"""Resizing a part on its way in, and giving a solid a history."""

import FreeCAD
import FreeCADGui
import Part
import pytest
from FreeCAD import Vector

from tests.gui import driver, shapes


def bracket():
    holes = [Part.makeCylinder(2, 20, Vector(17, -35, z), Vector(0, 1, 0)) for z in (5, 15)]
    return shapes.prism(shapes.BRACKET, 30, 20).cut(holes)


def enter(user, field, text):
    driver.type_in(field, text)
    driver.pause(0.7)
    user.settle()


def test_a_step_bracket_is_found_by_a_sketch_and_inserted_longer(newcomer, tmp_path):
    user = newcomer
    bracket().exportStep(str(tmp_path / "bracket.step"))
    user.session.index([str(tmp_path)])
    user.settle()
    user.sketch(shapes.BRACKET)
    details = user.details()
    sizes, picture = details.dimensions, details.preview.image
    assert sizes.fields["Length"].text() == "60 mm"

    enter(user, sizes.fields["HoleDiameter"], "0")
    assert "must be more than 0" in sizes.status.text()
    driver.click(details.insert)
    assert "must be more than 0" in user.message
    assert not any(document.Objects for document in FreeCAD.listDocuments().values())

    sizes.reset.click()
    enter(user, sizes.fields["Length"], "8 cm")
    assert not sizes.status.text() and details.preview.image != picture
    driver.click(details.insert)
    driver.until(FreeCADGui.Selection.getSelection)
    (body,) = FreeCADGui.Selection.getSelection()
    assert body.Shape.BoundBox.YLength == pytest.approx(80)
    assert [obj.Label for obj in body.Group if obj.Visibility and hasattr(obj, "Shape")] == [body.Tip.Label]
    assert body.Tip.TypeId == "PartDesign::Hole"
    body.Document.undo()
    assert not FreeCAD.ActiveDocument.Objects


def test_the_selected_solid_is_made_editable_unless_that_is_cancelled(newcomer, monkeypatch):
    from sketchretrieval.gui.resizing import progress

    monkeypatch.setattr(progress, "_QUIET", 0)
    document = FreeCAD.newDocument()
    solid = document.addObject("Part::Feature", "Bracket")
    solid.Shape = bracket()
    FreeCADGui.Selection.addSelection(solid)
    with driver.meanwhile((driver.App.activeModalWidget, lambda dialog: dialog.cancel())):
        FreeCADGui.runCommand("SketchRetrieval_MakeEditable")
    assert document.Objects == [solid] and "Cancelled" in newcomer.message
    FreeCADGui.runCommand("SketchRetrieval_MakeEditable")
    (body,) = FreeCADGui.Selection.getSelection()
    assert body.Shape.Volume == pytest.approx(solid.Shape.Volume) and not solid.Visibility
