import math

import FreeCAD
import FreeCADGui
import Part
import pytest
from FreeCAD import Placement, Rotation, Vector

from tests.gui import driver, shapes

HOLES = "4 \N{MULTIPLICATION SIGN} Ø6 through, on a 24 \N{MULTIPLICATION SIGN} 10 mm rectangle"


def from_above():
    view = FreeCADGui.ActiveDocument.ActiveView
    view.viewTop()
    view.fitAll()
    driver.pause(0.5)


def rows(features):
    return [features.list.item(row).text() for row in range(features.list.count())]


def row_point(features, row):
    return features.list.viewport(), features.list.visualItemRect(features.list.item(row)).center()


def marked(preview):
    from sketchretrieval.gui.results.grid import MARK

    image = preview.grab().toImage()
    return sum(image.pixel(x, y) == MARK.rgb() for x in range(image.width()) for y in range(image.height()))


def test_a_step_brackets_holes_are_reused_on_a_body_in_an_assembly(newcomer, tmp_path):
    user = newcomer
    holes = [Part.makeCylinder(3, 20, Vector(x, -35, z), Vector(0, 1, 0)) for x in (-7, 17) for z in (5, 15)]
    shapes.prism(shapes.BRACKET, 30, 20).cut(holes).exportStep(str(tmp_path / "bracket.step"))
    user.session.index([str(tmp_path)])
    user.settle()
    document = FreeCAD.newDocument()
    body = shapes.body(document, "Workpiece", shapes.PLATE, 100, 10)
    link = document.addObject("App::Part", "Assembly").newObject("App::Link", "Link")
    link.LinkedObject, body.Visibility = body, False
    link.Placement = Placement(Vector(500, 0, 0), Rotation(Vector(0, 0, 1), 90))
    document.recompute()
    from_above()

    user.sketch(shapes.BRACKET)
    details = user.details()
    features, reusing = details.features, details.features.reusing
    assert rows(features)[0] == HOLES
    details.overlay.click()
    assert not marked(details.preview)
    driver.xdotool("mousemove", *driver.on_screen(*row_point(features, 0)))
    assert marked(details.preview)
    driver.xdotool("mousemove", *driver.on_screen(details.title))
    assert not marked(details.preview)

    driver.click(*row_point(features, 0))
    driver.click(reusing.button)
    before = len(document.Objects)
    driver.click(*driver.view_point((500, 0, 10)))
    driver.click(*driver.view_point((520, 60, 10)))
    driver.until(lambda: reusing.wires.lines and reusing.wires.lines[0][0, 1] > 30, 20)
    driver.press(reusing.turn, *["Up"] * 6)
    shown = sorted(tuple(line[:-1].mean(axis=0).round(3)) for line in reusing.wires.lines)
    assert [*shown[0], *shown[-1]] == pytest.approx([508, 55, 10, 532, 65, 10], abs=1)
    assert len(document.Objects) == before

    driver.press(reusing.turn, "Return")
    assert (user.message, reusing.wires.lines, reusing.prompt.isVisible()) == ("", [], False)
    assert [body.Tip.TypeId, body.Tip.Originals[0].TypeId] == ["PartDesign::MultiTransform", "PartDesign::Hole"]
    assert body.Shape.Volume == pytest.approx(200 * 120 * 10 - 4 * math.pi * 9 * 10)
    assert not any(link.Shape.isInside(Vector(x, y, 5), 0, True) for x, y, _ in shown)
    FreeCADGui.runCommand("Std_Undo")
    assert (body.Tip.Name, len(document.Objects)) == ("Pad", before)


def test_a_feature_with_a_history_is_replayed(user):
    body = shapes.body(FreeCAD.newDocument(), "Workpiece", shapes.PLATE, 100, 10)
    body.Document.addObject("Part::Box", "Box").Placement.Base = Vector(-70, 30, 10)
    body.Document.recompute()
    from_above()
    user.filters.words.setText("lock")
    assert user.labels == ["Lock plate"]
    features = user.details().features
    reusing, labels = features.reusing, [text.partition(":")[0] for text in rows(features)]
    assert sorted(labels) == ["Keyhole", "Pad", "Slot"]
    assert not reusing.button.isEnabled()
    driver.click(*row_point(features, labels.index("Slot")))
    driver.click(reusing.button)
    driver.click(*driver.view_point((-65, 35, 20)))
    assert user.message == "That is not a face of a PartDesign Body."

    driver.click(*driver.view_point((-60, -30, 10)))
    driver.until(reusing.place.isVisible, 60)
    driver.click(reusing.place)
    assert user.message == ""
    assert body.Tip.Label == "Slot"
    assert body.Shape.Volume == pytest.approx(200 * 120 * 10 - 18 * 10.8 * 4)
    assert tuple(body.Tip.Profile[0].Shape.BoundBox.Center) == pytest.approx((-60, -30, 10), abs=1)

    FreeCADGui.Selection.clearSelection()
    driver.click(reusing.button)
    driver.click(*driver.view_point((-60, 0, 10)))
    driver.until(reusing.place.isVisible, 60)
    FreeCAD.closeDocument(name := body.Document.Name)
    FreeCAD.newDocument(name)
    driver.click(reusing.place)
    assert "has changed" in user.message
    driver.press(reusing.turn, "Escape")
    assert not (reusing.button.isChecked() or reusing.wires.lines)
