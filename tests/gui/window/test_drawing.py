"""The canvas, and the other ways to ask."""

import cmath
import importlib.util

import FreeCAD
import FreeCADGui
import pytest
from PySide import QtCore, QtGui, QtWidgets

from tests.gui import driver, shapes


def picture_of(strokes):
    image = QtGui.QImage(400, 400, QtGui.QImage.Format_RGB32)
    image.fill(QtGui.QColor("white"))
    painter = QtGui.QPainter(image)
    painter.setPen(QtGui.QPen(QtGui.QColor("navy"), 4))
    for stroke in strokes:
        painter.drawPolyline([QtCore.QPointF(200 + 170 * point.real, 200 + 170 * point.imag) for point in stroke])
    painter.end()
    return image


def svg_of(strokes):
    points = " ".join(f"{50 + 40 * point.real:.2f},{50 + 40 * point.imag:.2f}" for point in strokes[0])
    polyline = f'<polyline points="{points}" fill="none" stroke="black"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{polyline}</svg>'


def has_opencv():
    return importlib.util.find_spec("cv2") is not None


def test_results_follow_each_stroke_undo_and_redo(user):
    user.sketch(shapes.STAR)
    assert user.labels[0] == "star"
    driver.click(user.sketchpad.clear)
    assert user.canvas.ink.drawing == ()
    user.sketch(shapes.NUT)
    assert user.labels[0].startswith("Nut")
    assert len(user.canvas.ink.drawing) == 2
    for _ in range(3):
        driver.click(user.sketchpad.undo)
    assert user.labels[0] == "star"
    driver.press(user.canvas, "ctrl+y", "ctrl+y", "ctrl+y")
    assert user.labels[0].startswith("Nut")
    assert not user.sketchpad.redo.isEnabled()
    driver.press(user.canvas, "ctrl+z")
    assert len(user.canvas.ink.drawing) == 1


def test_the_eraser_cuts_a_stroke_in_one_undo_step(user):
    user.sketch([[-1 + 0j, 1 + 0j]])
    whole = user.canvas.ink.drawing
    driver.click(user.sketchpad.eraser)
    user.sketch([[-0.5j, 0.5j]])
    left, right = user.canvas.ink.drawing
    assert max(point.real for point in left) < 0 < min(point.real for point in right)
    driver.press(user.canvas, "ctrl+z", "e")
    assert user.canvas.ink.drawing == whole
    assert not user.sketchpad.eraser.isChecked()
    user.sketch([[-1 + 0j, 1 + 0j]], button=3)
    assert user.canvas.ink.drawing == ()


def test_shift_gives_lines_and_circles(user):
    wobbly = [point * (0.8 + 0.05 * (-1) ** i) for i, point in enumerate(shapes.circle(1)[:-1])]
    user.sketch([[-1 + 0j, -0.3 + 0.2j, 0.4 - 0.1j, 1 + 0.05j], wobbly], holding="shift")
    (start, end), ring = user.canvas.ink.drawing
    assert cmath.phase(end - start) == pytest.approx(0)
    centre = sum(ring[:-1]) / (len(ring) - 1)
    assert [abs(point - centre) for point in ring] == pytest.approx([abs(ring[0] - centre)] * len(ring))


def test_a_stroke_may_end_over_the_3d_view(user):
    FreeCAD.newDocument()
    driver.pause(0.3)
    x, y = driver.on_screen(user.canvas)
    driver.drag([(x, y), (x - 50, y + 50), (x - 300, y + 200)])
    assert [len(stroke) for stroke in user.canvas.ink.drawing] == [3]


def test_a_dot_is_explained(user):
    driver.click(user.canvas)
    assert user.labels == []
    assert "single dot" in user.grid.hint
    assert not user.result.button.isEnabled()


def test_a_touch_is_one_stroke(user):
    test = pytest.importorskip("PySide6.QtTest" if QtCore.qVersion() >= "6" else "PySide2.QtTest").QTest
    device, window = test.createTouchDevice(), user.canvas.window()
    start = user.canvas.mapTo(window, QtCore.QPoint(30, 30))
    for step, offset in ("press", 0), ("move", 30), ("move", 60), ("release", 60):
        sequence = test.touchEvent(window.windowHandle(), device, False)
        getattr(sequence, step)(0, start + QtCore.QPoint(offset, offset), window.windowHandle())
        sequence.commit()
    user.settle()
    assert [len(stroke) for stroke in user.canvas.ink.drawing] == [3]


@pytest.mark.skipif(QtCore.qVersion() < "6", reason="makes Qt 6 events")
def test_a_pen_draws_once_and_its_back_erases(user):
    def stroke(end, start, stop):
        """Qt offers each step as a tablet event, and if that is not taken, as a mouse event."""
        device = QtGui.QPointingDevice
        pen = device("pen", 1, device.DeviceType.Stylus, end, device.Capability.Position, 1, 1)
        left, none, plain = QtCore.Qt.LeftButton, QtCore.Qt.NoButton, QtCore.Qt.NoModifier
        kind = QtCore.QEvent.Type
        for tablet, mouse, at, button, held in (
            (kind.TabletPress, kind.MouseButtonPress, start, left, left),
            (kind.TabletMove, kind.MouseMove, stop, none, left),
            (kind.TabletRelease, kind.MouseButtonRelease, stop, left, none),
        ):
            point = QtCore.QPointF(*at)
            event = QtGui.QTabletEvent(tablet, pen, point, point, 1, 0, 0, 0, 0, 0, plain, button, held)
            driver.App.sendEvent(user.canvas, event)
            assert not event.isAccepted()
            driver.App.sendEvent(user.canvas, QtGui.QMouseEvent(mouse, point, point, button, held, plain))

    stroke(QtGui.QPointingDevice.PointerType.Pen, (20, 50), (120, 50))
    assert len(user.canvas.ink.drawing) == 1
    stroke(QtGui.QPointingDevice.PointerType.Eraser, (20, 50), (120, 50))
    assert user.canvas.ink.drawing == ()


def test_open_an_svg(user, tmp_path):
    (tmp_path / "star.svg").write_text(svg_of(shapes.STAR))
    driver.pick(user.sketchpad.sources, "Open a picture", driver.enter(tmp_path / "star.svg"))
    assert user.labels[0] == "star"
    assert user.canvas.ink.drawing


def test_paste_a_screenshot(user):
    driver.App.clipboard().setImage(picture_of(shapes.BRACKET))
    driver.press(user.canvas, "ctrl+v")
    if has_opencv():
        assert user.labels[0] == "Bracket"
    else:
        assert "needs OpenCV" in user.message
        assert " opencv-python-headless numpy==" in user.message


def test_paste_with_no_picture(user):
    driver.App.clipboard().setText("a bracket")
    driver.pick(user.sketchpad.sources, "Paste")
    assert user.message == "The clipboard holds no picture."


def test_drop_a_file(user, tmp_path):
    class Source(QtWidgets.QLabel):
        def mousePressEvent(self, event):
            data = QtCore.QMimeData()
            data.setUrls([QtCore.QUrl.fromLocalFile(str(tmp_path / "cross.svg"))])
            drag = QtGui.QDrag(self)
            drag.setMimeData(data)
            self.outcome = drag.exec_(QtCore.Qt.MoveAction | QtCore.Qt.CopyAction, QtCore.Qt.MoveAction)

    (tmp_path / "cross.svg").write_text(svg_of(shapes.CROSS))
    source = Source("cross.svg", FreeCADGui.getMainWindow())
    source.setGeometry(500, 400, 80, 40)
    source.show()
    x, y = driver.on_screen(user.canvas)
    moves = [word for step in (40, 20, 0) for word in ("sleep", 0.2, "mousemove", x - step, y)]
    driver.xdotool("mousemove", *driver.on_screen(source), "mousedown", 1, *moves, "sleep", 0.2, "mouseup", 1)
    source.deleteLater()
    assert user.labels[0] == "cross"
    assert QtCore.Qt.DropAction(source.outcome) == QtCore.Qt.CopyAction


def test_a_file_that_is_no_sketch_keeps_the_drawing(user, tmp_path):
    (tmp_path / "empty.png").touch()
    user.sketch(shapes.STAR)
    driver.pick(user.sketchpad.sources, "Open a picture", driver.enter(tmp_path / "empty.png"))
    assert "empty.png: the file is empty" in user.message
    assert user.labels[0] == "star"


def test_search_by_the_selected_sketch(user):
    driver.command("Search by the selected sketch")
    assert user.message == "Select a Sketcher sketch or a flat face first."
    document = FreeCAD.newDocument()
    shapes.body(document, "Mine", shapes.CROSS, 10, 1)
    FreeCADGui.Selection.addSelection(document.PadSketch)
    driver.command("Search by the selected sketch")
    assert user.labels[0] == "cross"
    assert user.message == ""


def test_find_similar(user):
    driver.command("Find similar")
    assert user.message == "Select an object first."
    mine = shapes.body(FreeCAD.newDocument(), "Mine", shapes.STAR, 70, 16)
    FreeCADGui.Selection.addSelection(mine)
    driver.command("Find similar")
    assert user.labels[0] == "star"
    assert "Mine" in user.canvas.hint
    user.sketch(shapes.BRACKET)
    assert user.labels[0] == "Bracket"


def test_draw_over_a_result(user):
    user.sketch(shapes.NUT[:1])
    user.context("Draw over", row=[label[:3] for label in user.labels].index("Nut"))
    assert len(user.canvas.ink.drawing) > 1  # The hole, which the user had not drawn.
    assert user.labels[0].startswith("Nut")
    driver.click(user.sketchpad.undo)
    assert len(user.canvas.ink.drawing) == 1


def test_pick_an_earlier_sketch(user):
    for strokes in shapes.STAR, shapes.CROSS:
        user.sketch(strokes)
        driver.press(user.canvas, "Delete")

    def second(menu):
        driver.click(menu.findChildren(QtWidgets.QToolButton)[1])

    with driver.meanwhile((driver.App.activePopupWidget, second)):
        driver.click(user.sketchpad.history)
    assert user.labels[0] == "star"
