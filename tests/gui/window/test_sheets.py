import FreeCAD
import FreeCADGui
import numpy as np
import pytest
from PySide import QtWidgets

from tests.gui import driver, shapes


def strokes_of(outlines, scale):
    return [scale * np.array(outline, complex).view(float).reshape(-1, 2) for outline in outlines]


def test_a_dxf_a_page_of_a_pdf_and_a_screenshot(user, tmp_path):
    ezdxf, *_ = map(pytest.importorskip, ("ezdxf", "pypdfium2", "cv2"))
    from tests.sketch.test_sheets import draw, pdf, traced

    def open_file(name, *steps):
        driver.pick(user.sketchpad.sources, "Open", driver.enter(tmp_path / name), *steps)
        user.settle()

    drawing = ezdxf.new(units=1)
    draw(drawing.modelspace(), strokes_of(shapes.NUT, 12), 1 / 25.4)
    drawing.saveas(tmp_path / "nut.dxf")
    open_file("nut.dxf")
    assert user.labels[0] == "Nut M12"

    def second_page(dialog):
        dialog.setIntValue(2)
        dialog.accept()

    def question():
        return isinstance(dialog := driver.App.activeModalWidget(), QtWidgets.QInputDialog) and dialog

    (tmp_path / "set.pdf").write_bytes(pdf(*(traced(strokes_of(s, 40), "S") for s in (shapes.CROSS, shapes.STAR))))
    open_file("set.pdf", (question, second_page))
    assert user.files[0] == "star.STEP"

    shapes.body(FreeCAD.newDocument(), "Shown", shapes.BRACKET, 30, 20)
    view = FreeCADGui.ActiveDocument.ActiveView
    view.setCameraOrientation(FreeCAD.Rotation(25, 20, 40).Q)
    view.fitAll()
    view.saveImage(str(tmp_path / "view.png"), 800, 600, "Current")
    open_file("view.png")
    assert user.canvas.shaded and user.labels[0] == "Bracket"
