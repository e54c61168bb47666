"""A user's hands, for scripts that run inside FreeCAD's window. The events come from the X server, through xdotool."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import FreeCAD
import FreeCADGui
from PySide import QtCore, QtGui, QtWidgets

from tests.gui.launch import SCREEN

App = QtWidgets.QApplication
PATIENCE = 240


def pause(seconds):
    loop = QtCore.QEventLoop()
    QtCore.QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec_()


def until(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        pause(0.01)
    return value


def xdotool(*words):
    with subprocess.Popen(["xdotool", *map(str, words)]) as process:
        until(lambda: process.poll() is not None)
    assert process.returncode == 0
    pause(0.03)


def on_screen(widget, point=None):
    spot = widget.mapToGlobal(widget.rect().center() if point is None else point)
    return round(spot.x() * widget.devicePixelRatioF()), round(spot.y() * widget.devicePixelRatioF())


def click(widget, point=None, button=1, times=1):
    pause(0.01)  # For layouts to settle.
    assert widget.isVisible() and widget.isEnabled()
    x, y = on_screen(widget, point)
    xdotool("mousemove", x + 20, y, "sleep", 0.01, "mousemove", x, y, "click", "--repeat", times, "--delay", 20, button)


def drag(path, button=1, holding=None):
    """Move through points of the screen with a button down."""
    # The press goes alone, because FreeCAD's overlays judge it by where the pointer is when they come to see it.
    xdotool(*(["keydown", holding] if holding else []), "mousemove", *path[0], "mousedown", button)
    moves = [word for point in path[1:] for word in ("mousemove", *point)]
    xdotool(*moves, "mouseup", button, *(["keyup", holding] if holding else []))


def draw(canvas, *strokes, **options):
    """Strokes of complex points within one unit of the canvas's centre."""
    pause(0.01)
    reach = 0.43 * min(canvas.width(), canvas.height())
    for stroke in strokes:
        offsets = [QtCore.QPoint(round(point.real * reach), round(point.imag * reach)) for point in stroke]
        drag([on_screen(canvas, canvas.rect().center() + offset) for offset in offsets], **options)


def focus(widget):
    """Without a window manager nobody else would give a window the keyboard."""
    xdotool("windowfocus", int(widget.window().winId()))
    widget.setFocus()
    until(widget.hasFocus, 10)


def press(widget, *keys):
    focus(widget)
    xdotool("key", *keys)


def type_in(field, text):
    press(field, "ctrl+a", "BackSpace")
    xdotool("type", "--delay", 1, text)


def choose(text):
    """Click an entry of the open menu. Returns all of its entries."""
    menu = until(App.activePopupWidget, 20)
    entries = [action.text() for action in menu.actions()]
    action = next(action for action in menu.actions() if action.text().startswith(text))
    click(menu, menu.actionGeometry(action).center())
    return entries


@contextmanager
def meanwhile(*steps):
    """Run each (condition, action) once its condition holds, though the window is inside a dialog's or menu's loop."""
    waiting, failures, running = list(steps), [], []

    def look():
        if waiting and (found := waiting[0][0]()) and found not in running:
            action = waiting.pop(0)[1]
            running.append(found)
            QtCore.QTimer.singleShot(50, lambda: act(action, found))

    def act(action, found):
        try:
            action(found)
        except Exception as error:
            failures.append(error)
            found.close()
        running.remove(found)

    timer = QtCore.QTimer(interval=10)
    timer.timeout.connect(look)
    timer.start()
    try:
        yield
        until(lambda: not (waiting or running), 60)
    finally:
        timer.stop()
    if failures:
        raise failures[0]


def menu_entry(text):
    return App.activePopupWidget, lambda menu: choose(text)


def answer(text, seen=None):
    """Press the button with this text in the next dialog; its message is appended to `seen`."""

    def act(dialog):
        if seen is not None:
            seen.append(dialog.text())
        buttons = dialog.findChildren(QtWidgets.QPushButton)
        click(next(button for button in buttons if button.text().replace("&", "") == text))

    return App.activeModalWidget, act


def enter(text):
    """Give a path or a name to the next dialog."""

    def act(dialog):
        field = dialog.findChild(QtWidgets.QLineEdit, "fileNameEdit") or dialog.findChild(QtWidgets.QLineEdit)
        field.setText(str(text))
        press(field, "Return")

    return App.activeModalWidget, act


def pick(button, text, *steps, point=None):
    """Open a button's menu, click an entry, and go through the dialogs that follow."""
    with meanwhile(menu_entry(text), *steps):
        click(button, point)


def command(text):
    """Click a button of the workbench's toolbar."""
    toolbar = FreeCADGui.getMainWindow().findChild(QtWidgets.QToolBar, "Sketch Retrieval")
    click(next(button for button in toolbar.findChildren(QtWidgets.QToolButton) if button.text() == text))


def view_point(point):
    """The widget of the active 3D view, and where in it a point of the model appears."""
    window = FreeCADGui.getMainWindow().findChild(QtWidgets.QMdiArea).currentSubWindow()
    widget = window.findChild(QtWidgets.QGraphicsView).viewport()
    view = FreeCADGui.ActiveDocument.ActiveView  # Its getPointOnScreen is wrong for a view that is taller than wide.
    origin = view.getPoint(0, 0)
    axes = (view.getPoint(100, 0) - origin) / 100, (view.getPoint(0, 100) - origin) / 100
    x, y = ((FreeCAD.Vector(*point) - origin).dot(axis) / axis.dot(axis) for axis in axes)
    ratio = widget.devicePixelRatioF()
    return widget, QtCore.QPoint(round(x / ratio), round(widget.height() - y / ratio))


def arrange_window():
    QtCore.QCoreApplication.setAttribute(QtCore.Qt.AA_CompressHighFrequencyEvents, False)
    window = FreeCADGui.getMainWindow()
    pause(0.5)  # FreeCAD restores its own layout a moment after it starts.
    for dock in window.findChildren(QtWidgets.QDockWidget):
        dock.setVisible(dock.objectName() in ("Model", "Combo View"))
    window.setGeometry(0, 0, *SCREEN)
    window.activateWindow()
    pause(0.1)


def set_theme(name):
    """Switch to FreeCAD's "Dark" or "Light" theme, or with "" to none."""
    settings = FreeCAD.ParamGet("User parameter:BaseApp/Preferences/MainWindow")
    sheets = Path(FreeCAD.getResourceDir(), "Gui", "Stylesheets")
    files = "FreeCAD.qss", f"FreeCAD {name}.qss", f"{name}-blue.qss"  # In 1.1, 1.0 and 0.21.
    sheet = name and next(file for file in files if (sheets / file).exists())
    settings.SetString("Theme", name and f"FreeCAD {name}")
    settings.SetString("StyleSheet", sheet)
    if "Std_ReloadStyleSheet" in FreeCADGui.listCommands():
        FreeCADGui.runCommand("Std_ReloadStyleSheet")
    else:
        App.instance().setStyleSheet((sheets / sheet).read_text() if name else "")
    pause(0.3)


def screenshot(path, widget=None):
    """Save the screen, or the part of it that a widget covers."""
    pause(0.25)
    image = App.primaryScreen().grabWindow(0).toImage()
    if widget:
        corner = QtCore.QPoint(*on_screen(widget, QtCore.QPoint(0, 0)))
        image = image.copy(QtCore.QRect(corner, widget.size() * widget.devicePixelRatioF()))
    assert image.convertToFormat(QtGui.QImage.Format_RGB888).save(str(path))
