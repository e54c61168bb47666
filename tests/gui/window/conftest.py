import sys
import traceback

import FreeCAD
import FreeCADGui
import pytest
from PySide import QtCore

from tests.gui import driver, shapes


class User:
    """The panel as a user meets it."""

    def __init__(self, panel):
        self.panel, self.session = panel, panel.session
        self.page, self.result = panel.search, panel.result
        self.sketchpad, self.grid, self.filters = self.page.sketchpad, self.page.grid, self.page.filters
        self.canvas = self.sketchpad.canvas

    def settle(self):
        driver.pause(0.01)
        driver.until(lambda: self.session.connection.idle)
        driver.pause(0.01)

    def sketch(self, strokes, **options):
        driver.draw(self.canvas, *strokes, **options)
        self.settle()

    @property
    def labels(self):
        self.settle()
        return [tile.part.label for tile in self.grid.tiles]

    @property
    def files(self):
        self.settle()
        return [tile.part.file for tile in self.grid.tiles]

    @property
    def message(self):
        self.settle()
        return self.panel.message.text() if self.panel.message.isVisible() else ""

    @property
    def note(self):
        self.settle()
        return self.page.note.text() if self.page.note.isVisible() else ""

    def tile_point(self, row=0):
        self.grid.scrollToItem(self.grid.item(row))
        return self.grid.visualItemRect(self.grid.item(row)).center() - QtCore.QPoint(0, 15)

    def click_tile(self, row=0, **options):
        driver.click(self.grid.viewport(), self.tile_point(row), **options)

    def context(self, text, *steps, row=0):
        with driver.meanwhile(driver.menu_entry(text), *steps):
            self.click_tile(row, button=3)
        self.settle()

    def option(self, text, *steps):
        driver.pick(self.sketchpad.options, text, *steps)
        self.settle()

    def details(self):
        driver.click(self.result.details)
        self.settle()
        return self.panel.details


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return shapes.library(tmp_path_factory.mktemp("parts"))


@pytest.fixture
def newcomer(request, monkeypatch):
    """The workbench with no library, no open document, default settings and a profile of the test's own."""
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda *error: errors.append("".join(traceback.format_exception(*error))))
    FreeCADGui.activateWorkbench("SketchRetrievalWorkbench")
    from sketchretrieval.gui import dock, preferences

    user = User(dock.show())
    for name, value in preferences.DEFAULTS.items():
        preferences.put(name, value)
    preferences.put("Profile", request.node.name[5:50])
    preferences.put("Workers", 2)
    user.sketchpad.detail.setChecked(False)
    user.page.reset.click()
    user.session.say("")
    user.sketchpad.load(())
    user.sketchpad.earlier.clear()
    for field in user.filters.words, user.filters.smallest, user.filters.largest:
        field.clear()
    if user.filters.more.isChecked():
        user.filters.more.click()
    if user.session.connection.process:
        user.session.use([])
    else:
        user.session.start()
    user.page.options.refresh()
    user.settle()
    watchdog = QtCore.QTimer(interval=driver.PATIENCE * 1000)
    watchdog.timeout.connect(close_dialogs)
    watchdog.start()
    yield user
    watchdog.stop()
    close_dialogs()
    for name in list(FreeCAD.listDocuments()):
        FreeCAD.closeDocument(name)
    user.settle()
    assert not errors, errors[0]


@pytest.fixture
def user(library, newcomer):
    """The same with the library of shapes.py."""
    newcomer.session.index([str(library)])
    newcomer.settle()
    return newcomer


def close_dialogs():
    for widget in driver.App.activePopupWidget(), driver.App.activeModalWidget():
        if widget:
            widget.close()
