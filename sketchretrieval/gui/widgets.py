"""Small builders that keep every widget translatable, themed, scaled by the font, and free of markup."""

import html
import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import FreeCADGui
from PySide import QtCore, QtGui, QtWidgets

from sketchretrieval.gui import ICONS

Qt = QtCore.Qt
Slot = Callable[[], object]


class Colours(NamedTuple):
    ink: QtGui.QColor
    paper: QtGui.QColor
    faint: QtGui.QColor
    rule: QtGui.QColor
    accent: QtGui.QColor


class Keys(QtCore.QObject):
    """Shortcuts such as "Ctrl+Z" that hold while one widget has the focus, and then come before FreeCAD's own."""

    def __init__(self, widget: QtWidgets.QWidget, slots: dict[str, Slot]) -> None:
        super().__init__(widget)
        self._slots = slots
        widget.installEventFilter(self)

    def eventFilter(self, widget: QtCore.QObject, event: QtCore.QEvent) -> bool:
        if event.type() not in (QtCore.QEvent.ShortcutOverride, QtCore.QEvent.KeyPress):
            return False
        name = QtGui.QKeySequence(event.key()).toString().replace("Enter", "Return")
        if event.modifiers() & Qt.ControlModifier:
            name = ("Ctrl+Shift+" if event.modifiers() & Qt.ShiftModifier else "Ctrl+") + name
        if name not in self._slots or event.modifiers() & Qt.AltModifier:
            return False
        event.accept()
        if event.type() == QtCore.QEvent.KeyPress:
            self._slots[name]()
        return True


def tr(text: str) -> str:
    """Translate. Qt's lupdate files the calls of a plain function `tr` under the empty context."""
    return QtCore.QCoreApplication.translate("", text)


def colours(widget: QtWidgets.QWidget) -> Colours:
    """Colours to paint with. The paper is opaque and follows from the theme's text, so it suits an overlay dock too."""
    ink = widget.palette().color(QtGui.QPalette.Active, QtGui.QPalette.Text)
    ink.setAlpha(255)
    dark = ink.lightnessF() > 0.5
    paper = QtGui.QColor.fromHslF(0, 0, 0.11 if dark else 1)
    faint, rule = QtGui.QColor(ink), QtGui.QColor(ink)
    faint.setAlphaF(0.65)
    rule.setAlphaF(0.2)
    hue = QtWidgets.QApplication.palette().color(QtGui.QPalette.Highlight).hslHueF()
    return Colours(ink, paper, faint, rule, QtGui.QColor.fromHslF(hue, 0.8, 0.68 if dark else 0.42))


def em(widget: QtWidgets.QWidget, lines: float = 1) -> int:
    """The height of so many lines of text: the unit of every length in the panel."""
    return round(widget.fontMetrics().height() * lines)


def icon(name: str) -> QtGui.QIcon:
    return QtGui.QIcon(os.path.join(ICONS, f"{name}.svg"))


def tip(*lines: str) -> str:
    """A tooltip that shows its lines as they are. Qt would take anything that resembles markup for markup."""
    return "<qt>" + "<br>".join(html.escape(line) for line in lines if line) + "</qt>"


def sentence(text: str) -> str:
    """The engine's message with a capital, unless it starts with a file's name."""
    return text[0].upper() + text[1:] if text.partition(" ")[0].isalpha() else text


def literal(text: str) -> str:
    """The text for a menu entry or button, where a single ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", *, bold: bool = False, centred: bool = False) -> QtWidgets.QLabel:
    """Plain text that wraps, and never widens the dock."""
    widget = QtWidgets.QLabel(text)
    widget.setTextFormat(Qt.PlainText)
    widget.setWordWrap(True)
    widget.setMinimumWidth(1)
    if bold:
        widget.setStyleSheet("font-weight: bold")
    if centred:
        widget.setAlignment(Qt.AlignCenter)
    return widget


def button(text: str, slot: Slot, tooltip: str = "") -> QtWidgets.QPushButton:
    widget = QtWidgets.QPushButton(text)
    widget.setToolTip(tooltip)
    widget.clicked.connect(lambda: slot())
    return widget


def tool(name: str, tooltip: str, slot: Slot | None = None, *, checkable: bool = False) -> QtWidgets.QToolButton:
    """A button that shows the icon of that name."""
    widget = QtWidgets.QToolButton()
    widget.setIcon(icon(name))
    widget.setIconSize(QtCore.QSize(em(widget, 1.15), em(widget, 1.15)))
    widget.setAutoRaise(True)
    widget.setToolTip(tooltip)
    widget.setAccessibleName(tooltip)
    widget.setCheckable(checkable)
    widget.setFocusPolicy(Qt.TabFocus)
    if slot:
        widget.clicked.connect(lambda: slot())
    return widget


def attach_menu(widget: QtWidgets.QToolButton, fill: Callable[[QtWidgets.QMenu], None]) -> QtWidgets.QToolButton:
    """Give a button a menu that `fill` writes anew each time it opens."""
    menu = QtWidgets.QMenu(widget)
    menu.setToolTipsVisible(True)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    widget.setMenu(menu)
    widget.setPopupMode(QtWidgets.QToolButton.InstantPopup)
    return widget


def entry(
    menu: QtWidgets.QMenu,
    text: str,
    slot: Slot,
    tooltip: str = "",
    *,
    checked: bool | None = None,
    enabled: bool = True,
) -> QtGui.QAction:
    action = menu.addAction(literal(text))
    action.setToolTip(tip(tooltip or text))
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.setEnabled(enabled)
    action.triggered.connect(lambda: slot())
    return action


def choices(menu: QtWidgets.QMenu, heading: str, options: Iterable[tuple[str, Slot, str, bool]]) -> None:
    """Entries of which one is chosen: text, slot, tooltip and whether it is the one. Themes hide Qt's own headings."""
    menu.addAction(heading).setEnabled(False)
    group = QtGui.QActionGroup(menu)
    for text, slot, tooltip, chosen in options:
        group.addAction(entry(menu, text, slot, tooltip, checked=chosen))


def popup(parent: QtWidgets.QWidget, at: QtCore.QPoint, fill: Callable[[QtWidgets.QMenu], None]) -> None:
    menu = QtWidgets.QMenu(parent)
    menu.setAttribute(Qt.WA_DeleteOnClose)
    menu.setToolTipsVisible(True)
    menu.setStyleSheet("QMenu { menu-scrollable: 1 }")
    fill(menu)
    menu.popup(at)


def row(*items: Any) -> QtWidgets.QHBoxLayout:
    """Widgets and layouts side by side. `None` is a gap that stretches, and (item, n) an item that does."""
    return _fill(QtWidgets.QHBoxLayout(), items)


def column(*items: Any) -> QtWidgets.QVBoxLayout:
    return _fill(QtWidgets.QVBoxLayout(), items)


def box(layout: QtWidgets.QLayout) -> QtWidgets.QWidget:
    widget = QtWidgets.QWidget()
    widget.setLayout(layout)
    return widget


class Scrolling(QtWidgets.QScrollArea):
    def __init__(self, layout: QtWidgets.QLayout) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QtWidgets.QFrame.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.fill(layout)

    def fill(self, layout: QtWidgets.QLayout) -> None:
        if self.widget():
            self.takeWidget().deleteLater()  # One of its buttons may be waiting for an answer.
        self.setWidget(box(layout))
        for widget in self.widget(), self.viewport():
            widget.setAutoFillBackground(False)  # It would be the desktop's colour, under the theme's text.


def ask(question: str, yes: str) -> bool:
    """Whether the user presses the button `yes` and not Cancel."""
    dialog = QtWidgets.QMessageBox(FreeCADGui.getMainWindow())
    dialog.setWindowTitle(tr("Sketch Retrieval"))
    dialog.setIcon(QtWidgets.QMessageBox.Question)
    dialog.setTextFormat(Qt.PlainText)
    dialog.setText(question)
    agree = dialog.addButton(yes, QtWidgets.QMessageBox.AcceptRole)
    dialog.addButton(QtWidgets.QMessageBox.Cancel)
    dialog.exec_()
    dialog.deleteLater()
    return dialog.clickedButton() == agree


def position(event: QtGui.QMouseEvent) -> QtCore.QPointF:
    return event.position() if hasattr(event, "position") else event.localPos()  # Qt 6, Qt 5


def covers(widget: QtWidgets.QWidget, screen: QtCore.QPoint) -> bool:
    return widget.rect().contains(widget.mapFromGlobal(screen))


def _fill(layout: Any, items: Iterable[Any]) -> Any:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(QtGui.QFontMetrics(QtWidgets.QApplication.font()).height() // 4)
    for item in items:
        item, stretch = item if isinstance(item, tuple) else (item, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QtWidgets.QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout
