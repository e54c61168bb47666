"""Indexing, and keeping the libraries current."""

import shutil
from pathlib import Path

import FreeCAD
import FreeCADGui
import Part

from tests.gui import driver, shapes


def saved_document(path, label, outline):
    document = FreeCAD.newDocument()
    shapes.body(document, label, outline, 20, 5)
    document.saveAs(str(path))
    return document


def status(user):
    user.settle()
    return user.panel.status.text.text()


def test_index_draw_insert_edit_undo(newcomer, library):
    user = newcomer
    assert user.panel.welcome.isVisible()
    source = (library / "bracket.FCStd").read_bytes()
    document = FreeCAD.newDocument()
    document.saveAs(str(library / "design.FCStd"))
    document.UndoMode = 1
    driver.command("Index library")
    assert status(user) == "9 parts · up to date · 2 skipped"
    (library / "design.FCStd").unlink()

    user.sketch(shapes.BRACKET)
    assert user.labels[0] == "Bracket"
    user.click_tile(times=2)
    (body,) = FreeCADGui.Selection.getSelection()
    assert (body.TypeId, body.Label, round(body.Shape.Volume)) == ("PartDesign::Body", "Bracket", 20475)

    document.openTransaction("Edit")
    body.Tip.Length = 40
    document.recompute()
    document.commitTransaction()
    assert body.Shape.isValid()
    assert (len(body.Shape.Solids), round(body.Shape.Volume)) == (1, 40950)
    for _ in range(2):
        FreeCADGui.runCommand("Std_Undo")
    assert document.Objects == []
    assert (library / "bracket.FCStd").read_bytes() == source


def test_with_no_saved_document_it_asks_for_a_folder(newcomer, tmp_path):
    shapes.write_mesh(Part.makeTorus(20, 5), tmp_path / "ring.stl")
    document = FreeCAD.newDocument()
    shapes.body(document, "Draft star", shapes.STAR, 20, 5)
    with driver.meanwhile(driver.enter(tmp_path)):
        driver.command("Index library")
    assert newcomer.labels == ["Draft star", "ring"]
    assert document.FileName == ""
    assert "not saved" in newcomer.grid.item(0).toolTip()

    newcomer.click_tile(times=2)
    assert len(document.findObjects("PartDesign::Body")) == 2
    FreeCAD.closeDocument(document.Name)
    assert newcomer.labels == ["ring"]


def test_it_asks_before_a_huge_folder(newcomer):
    questions = []
    with driver.meanwhile(driver.enter(Path.home()), driver.answer("Cancel", questions)):
        driver.click(newcomer.panel.welcome.folder)
    assert str(Path.home()) in questions[0]
    assert newcomer.session.states == {}


def test_unsaved_edits_and_saving(newcomer, tmp_path):
    document = saved_document(tmp_path / "mine.FCStd", "Mine", shapes.STAR)
    driver.command("Index library")
    assert newcomer.labels == ["Mine"]

    document.Pad.Length = 9
    document.recompute()
    driver.command("Index library")
    newcomer.settle()
    assert [(tile.part.size[2], tile.part.document) for tile in newcomer.grid.tiles] == [(9, document.Name)]
    assert FreeCADGui.ActiveDocument.Modified

    document.Pad.Length = 12
    document.recompute()
    FreeCADGui.runCommand("Std_Save")
    assert status(newcomer) == "1 part · up to date"
    assert [(tile.part.size[2], tile.part.document) for tile in newcomer.grid.tiles] == [(12, "")]


def test_a_library_shows_whether_it_is_current(newcomer, tmp_path):
    folder = tmp_path / "drive"
    folder.mkdir()
    shapes.write_mesh(Part.makeTorus(20, 5), folder / "ring.stl")
    with driver.meanwhile(driver.enter(folder)):
        driver.click(newcomer.panel.welcome.folder)
    assert status(newcomer) == "1 part · up to date"

    shapes.write_mesh(Part.makeBox(1, 2, 3), folder / "block.stl")
    driver.command("Libraries")
    assert status(newcomer) == "1 part · files have changed"
    driver.click(newcomer.panel.status.renew)
    assert status(newcomer) == "2 parts · up to date"

    shutil.move(folder, tmp_path / "unplugged")
    driver.command("Libraries")
    newcomer.settle()
    assert newcomer.panel.libraries.cards[0].state.text().startswith("2 parts · folder not found")


def test_skipped_files_are_listed_with_reasons(user):
    driver.click(user.panel.status.libraries)
    user.settle()
    (card,) = user.panel.libraries.cards
    file, reason = card.skipped.toPlainText().splitlines()
    assert file == "broken.step"
    assert "STEP" in reason
    driver.press(user.panel.libraries, "Escape")
    assert user.canvas.hasFocus()


def test_add_filter_and_remove_a_folder(user, tmp_path):
    shapes.write_mesh(Part.makeTorus(20, 5), tmp_path / "ring.stl")
    driver.command("Libraries")
    with driver.meanwhile(driver.enter(tmp_path)):
        driver.click(user.panel.libraries.add)
    assert status(user).startswith("10 parts")
    driver.click(user.panel.libraries.back)
    driver.click(user.filters.more)
    user.settle()
    driver.click(user.page.folders.buttons[1])
    assert user.labels == ["ring"]

    driver.command("Libraries")
    user.settle()
    with driver.meanwhile(driver.answer("Remove")):
        driver.click(user.panel.libraries.cards[1].remove)
    assert status(user).startswith("9 parts")
    assert "Bracket" in user.labels
    assert "ring" not in user.labels
    assert (tmp_path / "ring.stl").exists()


def test_parts_arrive_while_indexing_and_cancel_keeps_them(newcomer, tmp_path):
    user = newcomer
    user.session.index([str(shapes.crowd(tmp_path / "crowd"))])
    driver.until(lambda: user.grid.tiles and user.session.progress.seconds_left)
    assert user.panel.status.text.text().startswith("Indexing")
    assert user.panel.status.text.text().endswith("left")
    driver.click(user.panel.status.cancel)
    assert status(user).endswith("files have changed")
    assert user.labels


def test_the_sample_library(newcomer):
    driver.click(newcomer.panel.welcome.samples)
    assert "up to date" in status(newcomer)
    (state,) = newcomer.session.states.values()
    assert state.parts == 55
    assert state.skipped == ()
    newcomer.sketch(shapes.NUT)
    assert "nut" in newcomer.labels[0].lower()

    shown = len(newcomer.labels)
    newcomer.click_tile(button=5, times=40)
    assert len(newcomer.labels) > shown
