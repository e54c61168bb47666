"""The grid: filters, families, refining, methods and the detail view."""

import FreeCAD
import FreeCADGui
import Part
import pytest
from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.gui import preferences
from tests.gui import driver, shapes


def plain(markup):
    document = QtGui.QTextDocument()
    document.setHtml(markup)
    return document.toPlainText()


def choose_size(label):
    """Click a size in the open table. Returns all that it offers."""
    table = driver.until(driver.App.activePopupWidget, 20).findChild(QtWidgets.QTableWidget)
    labels = {part.label: place for place, part in table.parts.items()}
    driver.click(table.viewport(), table.visualItemRect(table.item(*labels[label])).center())
    return list(labels)


def test_filters_work_alone_and_with_a_sketch(user):
    driver.press(user.canvas, "ctrl+f")
    assert user.filters.words.hasFocus()
    driver.type_in(user.filters.words, "fasten m8")
    assert user.labels == ["Nut M8"]
    driver.type_in(user.filters.words, "gearbox")
    assert user.labels == []
    assert "“gearbox”" in user.grid.hint

    user.filters.words.clear()
    driver.click(user.filters.more)
    driver.type_in(user.filters.smallest, "3 cm")
    driver.type_in(user.filters.largest, "50")
    assert user.labels == ["cross", "star"]
    user.sketch(shapes.STAR)
    assert user.labels == ["star", "cross"]
    driver.type_in(user.filters.largest, "3 kg")
    assert user.labels == []
    assert "not a length" in user.grid.hint


def test_sizes_are_in_the_users_units(user):
    FreeCAD.Units.setSchema(3)  # Decimal inches.
    try:
        driver.click(user.filters.more)
        driver.type_in(user.filters.smallest, "2")
        driver.type_in(user.filters.largest, "3")
        assert user.labels == ["Bracket"]
        assert "1.89 \N{MULTIPLICATION SIGN} 2.36 \N{MULTIPLICATION SIGN} 0.787 in" in user.grid.item(0).toolTip()
    finally:
        FreeCAD.Units.setSchema(0)


def test_a_family_is_one_tile_with_a_size_chooser(user):
    user.sketch(shapes.NUT)
    assert [label.startswith("Nut") for label in user.labels] == [True] + [False] * 6
    other = "Nut M6" if user.labels[0] == "Nut M12" else "Nut M12"
    driver.click(user.grid.viewport(), user.grid.sizes_chip(0).center())
    assert choose_size(other) == ["Nut M6", "Nut M8", "Nut M12"]
    assert user.labels[0] == other
    user.session.parts_changed.emit()  # As when another file is saved.
    assert user.labels[0] == other
    driver.press(user.grid, "Return")
    assert [obj.Label for obj in FreeCAD.ActiveDocument.Objects] == [other]


def test_a_chosen_size_gives_way_to_the_filters(user):
    user.sketch(shapes.NUT)
    driver.click(user.grid.viewport(), user.grid.sizes_chip(0).center())
    choose_size("Nut M8")
    driver.click(user.filters.more)
    driver.type_in(user.filters.smallest, "20")
    assert user.labels[0] == "Nut M12"
    user.filters.smallest.clear()
    driver.type_in(user.filters.words, "m12")
    assert user.labels == ["Nut M12"]
    driver.press(user.grid, "Return")
    assert [obj.Label for obj in FreeCAD.ActiveDocument.Objects] == ["Nut M12"]
    driver.until(user.grid.hasFocus, 5)


def test_a_leftover_filter_is_named_and_cleared(user):
    driver.type_in(user.filters.words, "nut")
    user.sketch(shapes.BRACKET)
    assert "“nut” is on" in user.note
    driver.click(user.page.reset)
    assert (user.labels[0], user.note) == ("Bracket", "")


def test_an_empty_canvas_shows_what_is_used_most_and_the_folders(user):
    user.click_tile(user.labels.index("star"), times=2)
    user.settle()
    user.page.search()
    assert user.labels[0] == "star"
    (folder,) = user.page.folders.buttons
    driver.click(folder)
    assert ([label[:3] for label in user.labels], user.page.folders.up.text()) == (["Nut"], "fasteners")
    driver.click(user.page.folders.up)
    assert len(user.labels) == 7


def test_two_results_are_compared(user):
    preferences.put("FoldFamilies", False)
    driver.type_in(user.filters.words, "nut")
    assert user.labels == ["Nut M12", "Nut M6", "Nut M8"]
    user.context("Compare with “Nut M12”", row=1)
    assert ("Length", "12 mm", "24 mm") in user.panel.details.rows
    assert any("Ø6" in first and "Ø12" in second for _, first, second in user.panel.details.rows)
    image = user.panel.details.preview.pixmap().toImage()
    assert len({image.pixel(x, y) for x in range(image.width()) for y in range(image.height())}) >= 3
    driver.press(user.panel.details.preview, "Escape")


def test_a_typed_number_or_a_selected_face_gives_the_size(user):
    user.sketch(shapes.NUT)
    for size in 6, 12:
        reach = 0.43 * min(user.canvas.width(), user.canvas.height())
        hole = user.canvas.rect().center() + QtCore.QPoint(round(reach / 2), 0)
        driver.xdotool("mousemove", *driver.on_screen(user.canvas, hole))
        driver.press(user.canvas, *str(size), "Return")
        assert (user.labels[0], FreeCAD.ActiveDocument) == (f"Nut M{size}", None)
    nut = FreeCAD.newDocument().addObject("Part::Feature", "Nut")
    nut.Shape = shapes.prism(shapes.NUT, 8, 1).cut(Part.makeCylinder(4, 1))
    nut.Placement.Rotation = FreeCAD.Rotation(10, 20, 30)
    FreeCADGui.Selection.addSelection(nut, f"Face{1 + [len(face.Wires) for face in nut.Shape.Faces].index(2)}")
    driver.command("Search by the selected sketch")
    assert user.labels[0] == "Nut M8"


def test_not_this_and_more_like_this(user):
    user.sketch(shapes.STAR)
    driver.click(user.result.unlike)
    assert "star" not in user.labels
    assert "1 ruled out" in user.note
    driver.click(user.page.reset)
    assert user.labels[0] == "star"

    driver.click(user.sketchpad.clear)
    user.sketch([shapes.circle(1)])
    before = user.labels
    row = before.index("Bracket")
    user.context("More like this", row=row)
    assert "1 liked" in user.note
    assert user.labels.index("Bracket") < row
    driver.click(user.sketchpad.clear)
    assert user.note == ""


def test_it_says_when_nothing_is_close(user):
    user.sketch(shapes.STAR)
    assert user.note == ""
    good = user.grid.tiles[0].score
    assert f"Resemblance: {good:.0%}" in user.grid.item(0).toolTip()
    driver.click(user.sketchpad.clear)
    user.sketch(shapes.SCRIBBLE)
    assert user.note == "Nothing in the library is close to this."
    assert user.grid.tiles[0].score < good


def test_each_method_can_be_chosen(user):
    user.sketch(shapes.CROSS)
    scores = set()
    for name, method in (
        ("Visual words", "words"),
        ("Skeleton", "skeleton"),
        ("Learned", "encoder"),
        ("Orient", "orientation"),
    ):
        user.option(name)
        assert user.page.shown.method == method
        assert name in user.note
        assert "cross" in user.labels
        scores.add(tuple(tile.score for tile in user.grid.tiles))
    assert len(scores) == 4
    driver.click(user.page.reset)
    assert user.labels[0] == "cross"
    assert user.page.shown.method == "fused"


def test_a_detail_is_marked_and_its_feature_preselected(user):
    driver.click(user.sketchpad.detail)
    user.sketch(shapes.KEYHOLE)
    assert user.labels[0] == "Lock plate"
    left, top, right, bottom = user.grid.tiles[0].pose.place
    assert max(right - left, bottom - top) < 0.6
    from sketchretrieval.gui.results.grid import MARK

    tile = user.grid.viewport().grab(user.grid.visualItemRect(user.grid.item(0))).toImage()
    assert any(tile.pixel(x, y) == MARK.rgb() for x in range(tile.width()) for y in range(tile.height()))
    assert user.details().features.list.currentItem().text().startswith("Keyhole: ")


def test_the_detail_view(user, library):
    user.sketch(shapes.BRACKET)
    driver.press(user.grid, "space")
    user.settle()
    details = user.panel.details
    facts = {name: value.text() for name, value in details.facts.items()}
    assert facts["Size"] == "48 \N{MULTIPLICATION SIGN} 60 \N{MULTIPLICATION SIGN} 20 mm"
    assert facts["Volume"] in ("20475 mm³", "20.5 ml")
    assert facts["File"] == "bracket.FCStd"
    assert [details.users.item(i).text() for i in range(details.users.count())] == ["Frame · frame.FCStd"]

    preview = details.preview
    side = preview.image.width()
    for corner in preview.overlay[0]:  # Each corner of the sketch is near the part.
        near = QtCore.QRect(0, 0, side // 6, side // 6)
        near.moveCenter(QtCore.QPoint(round((corner.real + 0.5) * side), round((corner.imag + 0.5) * side)))
        patch = preview.image.copy(near)
        assert any(patch.pixelColor(x, y).alpha() for x in range(patch.width()) for y in range(patch.height()))
    driver.click(details.overlay, QtCore.QPoint(8, details.overlay.height() // 2))
    assert preview.overlay == ()

    matched = QtGui.QImage(preview.image)
    driver.draw(preview, [0j, 0.3 + 0.1j, 0.5 + 0.3j])
    user.settle()
    assert preview.image != matched
    driver.click(preview, times=2)
    user.settle()
    assert preview.image == matched

    driver.click(details.source)
    assert FreeCAD.ActiveDocument.FileName == str(library / "bracket.FCStd")
    driver.press(preview, "Escape")
    assert user.grid.hasFocus()


def test_names_stay_plain_text(user):
    user.sketch(shapes.CONE)
    row = user.labels.index(shapes.MARKUP)
    assert plain(user.grid.item(row).toolTip()).splitlines()[0] == shapes.MARKUP
    user.click_tile(row)
    details = user.details()
    assert (details.title.text(), details.title.textFormat()) == (shapes.MARKUP, QtCore.Qt.PlainText)
    assert details.facts["File"].text() == "cône.FCStd"
    assert details.tile.part.volume == pytest.approx(753982, abs=1)
