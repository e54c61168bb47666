"""The panel as a part of FreeCAD."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import FreeCAD
import FreeCADGui
import pytest
from PySide import QtCore, QtWidgets

from sketchretrieval.service.requests.searching import GetPicture
from tests.gui import driver, launch, shapes


def test_freecads_start_imports_next_to_nothing():
    imported = Path(FreeCAD.getUserAppDataDir(), "imported at start").read_text().split()
    assert imported == ["sketchretrieval", "sketchretrieval.gui", "sketchretrieval.gui.workbench"]


def test_the_window_never_imports_the_engine(user):
    user.sketch(shapes.BRACKET)
    driver.click(user.result.button)
    user.details()
    assert not {"sklearn", "cv2", "sketchretrieval.library.library"} & set(sys.modules)


def test_the_panel_stays_in_other_workbenches_and_comes_back(user):
    dock = user.panel.parent()
    FreeCADGui.activateWorkbench("PartWorkbench")
    user.sketch(shapes.STAR)
    assert user.labels[0] == "star"
    FreeCADGui.activateWorkbench("SketchRetrievalWorkbench")
    dock.close()
    assert not user.canvas.isVisible()
    driver.command("Search by sketch")
    assert user.canvas.isVisible()
    assert user.labels[0] == "star"
    assert len(FreeCADGui.getMainWindow().findChildren(QtWidgets.QDockWidget, dock.objectName())) == 1


def test_a_package_that_fails_to_import_is_named_with_its_cure(user, tmp_path, monkeypatch):
    (tmp_path / "scipy.py").write_text("raise ImportError('SciPy needs NumPy 9')")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        user.session.start()
        user.settle()
    trouble = user.panel.trouble
    assert (trouble.title.text(), trouble.cause.toPlainText()) == ("Missing packages: scipy", "SciPy needs NumPy 9")
    assert trouble.installer.button.isVisible()
    driver.click(trouble.retry)
    assert "Bracket" in user.labels
    assert user.canvas.isVisible()


def test_a_recurring_fault_is_reported_once(user):
    for _ in range(3):
        user.session.connection.call(GetPicture(user.grid.tile.part, None, 9))
    assert user.message.startswith("Something went wrong: AttributeError")
    views = FreeCADGui.getMainWindow().findChildren(QtWidgets.QTextEdit)
    driver.pause(0.2)
    assert sum(view.toPlainText().count("GetPicture failed") for view in views) == 1
    for view in views:
        view.clear()


def test_a_crash_of_the_search_is_shown_and_survived(user):
    user.session.connection.process.kill()
    driver.until(user.panel.trouble.isVisible)
    driver.click(user.panel.trouble.retry)
    user.sketch(shapes.STAR)
    assert user.labels[0] == "star"


def test_the_preferences_page(user):
    def change(dialog):
        boxes = dialog.findChildren(QtWidgets.QCheckBox)
        fold = next(box for box in boxes if box.text().startswith("Show the sizes"))
        driver.click(fold, QtCore.QPoint(8, fold.height() // 2))
        driver.press(fold.parent().parent().findChild(QtWidgets.QComboBox), "Down", "Down", "Down")
        driver.answer("OK")[1](dialog)

    user.sketch(shapes.NUT)
    user.option("Preferences", (driver.App.activeModalWidget, change))
    assert sorted(user.labels[:3]) == ["Nut M12", "Nut M6", "Nut M8"]
    user.filters.words.setText("bracket")
    user.settle()
    driver.click(user.result.button)
    assert [obj.TypeId for obj in FreeCAD.ActiveDocument.Objects] == ["Part::Feature"]


def test_every_page_fits_280_pixels_and_is_legible_in_each_theme(user):
    window, dock = FreeCADGui.getMainWindow(), user.panel.parent()
    width = dock.width()
    user.sketch(shapes.BRACKET)
    driver.click(user.filters.more)
    for theme in "Dark", "Light", "":
        driver.set_theme(theme)
        for show in user.panel.show_details, user.panel.show_libraries, user.panel.show_search:
            show()
            user.settle()
            window.resizeDocks([dock], [280], QtCore.Qt.Horizontal)
            driver.pause(0.05)
            assert dock.width() == 280
            for widget in user.panel.findChildren(QtWidgets.QAbstractButton):
                if widget.isVisible():
                    assert widget.mapTo(dock, widget.rect().topRight()).x() <= 280
                    assert widget.width() >= widget.minimumSizeHint().width()
        image = user.canvas.grab().toImage()
        shades = [image.pixelColor(x, image.height() // 2).lightness() for x in range(4, image.width() - 4)]
        assert max(shades) - min(shades) > 150
        assert user.grid.visualItemRect(user.grid.item(1)).top() == user.grid.visualItemRect(user.grid.item(0)).top()
    window.resizeDocks([dock], [width], QtCore.Qt.Horizontal)


def test_thumbnails_have_the_screens_own_pixels(user):
    ratio = float(os.environ["QT_SCALE_FACTOR"])
    assert user.grid.images[0].width() == pytest.approx(5.4 * user.grid.fontMetrics().height() * ratio, abs=2)


def test_every_icon_button_has_an_icon_and_a_tooltip(user):
    user.details()
    for button in user.panel.findChildren(QtWidgets.QToolButton):
        if not button.text() and not isinstance(button.parent(), QtWidgets.QLineEdit):
            assert button.toolTip()
            assert not button.icon().pixmap(16, 16).isNull()


def test_the_text_can_be_translated(user, tmp_path):
    folders = ":".join(str(Path(sys.prefix, folder)) for folder in ("lib/qt6/bin", "bin"))
    lupdate, lrelease = shutil.which("lupdate", path=folders), shutil.which("lrelease", path=folders)
    if not lupdate or QtCore.qVersion() < "6":
        pytest.skip("needs the lupdate of Qt 6")
    catalogue = tmp_path / "de.ts"
    sources = sorted((launch.ROOT / "sketchretrieval" / "gui").rglob("*.py"))
    subprocess.run([lupdate, *sources, "-ts", catalogue], check=True, capture_output=True)
    before, after = catalogue.read_text(encoding="utf-8").split("<source>Select an object first.</source>")
    after = after.replace('<translation type="unfinished">', "<translation>Erst ein Objekt wählen.", 1)
    catalogue.write_text(f"{before}<source>Select an object first.</source>{after}", encoding="utf-8")
    subprocess.run([lrelease, catalogue], check=True, capture_output=True)
    translator = QtCore.QTranslator()
    assert translator.load(str(tmp_path / "de.qm"))
    driver.App.installTranslator(translator)
    driver.command("Find similar")
    driver.App.removeTranslator(translator)
    assert user.message == "Erst ein Objekt wählen."
