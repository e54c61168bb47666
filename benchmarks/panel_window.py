"""The half of panel.py that runs inside FreeCAD."""

import json
import sys
import time
from itertools import cycle
from pathlib import Path
from typing import Any

import FreeCAD
import FreeCADGui
from PySide import QtCore

from tests.gui import driver, launch

TICK_MS = 2


class Clock(QtCore.QObject):
    """Times each pen-up until its results have been painted, and each gap between the ticks of a fast timer."""

    def __init__(self) -> None:
        super().__init__()
        self.latencies: list[float] = []
        self.gaps: list[float] = []
        self.busy: list[float] = []  # The thread's own CPU time in each gap, which other programs cannot inflate.
        self.painted = 0.0
        self._page: Any = None
        self._pen_up: float | None = None
        self._tick = time.perf_counter(), time.thread_time()
        self._timer = QtCore.QTimer(self, interval=TICK_MS, timerType=QtCore.Qt.PreciseTimer)
        self._timer.timeout.connect(self._ticked)
        self._timer.start()

    def watch(self, page: Any) -> None:
        self._page = page
        page.sketchpad.canvas.installEventFilter(self)
        page.grid.viewport().installEventFilter(self)

    def eventFilter(self, widget: QtCore.QObject, event: QtCore.QEvent) -> bool:
        page = self._page
        if event.type() == QtCore.QEvent.MouseButtonRelease:
            self._pen_up = time.perf_counter()
        elif event.type() == QtCore.QEvent.Paint and widget is not page.sketchpad.canvas and self._answered():
            QtCore.QTimer.singleShot(0, self._done)  # After the paint has reached the screen.
        return False

    def _answered(self) -> bool:
        page = self._page
        return bool(page.grid.tiles and page.shown.drawing) and page.shown.drawing == page.sketchpad.canvas.ink.drawing

    def _done(self) -> None:
        self.painted = self.painted or time.perf_counter()
        if self._pen_up:
            self.latencies.append(time.perf_counter() - self._pen_up)
            self._pen_up = None

    def _ticked(self) -> None:
        now = time.perf_counter(), time.thread_time()
        self.gaps.append(now[0] - self._tick[0])
        self.busy.append(now[1] - self._tick[1])
        self._tick = now


def start_cost() -> float:
    """Run InitGui.py as FreeCAD's start does, with the addon's modules unloaded."""
    FreeCADGui.removeWorkbench("SketchRetrievalWorkbench")
    for name in [name for name in sys.modules if name.startswith("sketchretrieval")]:
        del sys.modules[name]
    began = time.perf_counter()
    exec((launch.ROOT / "InitGui.py").read_text(), {})
    return time.perf_counter() - began


def draw(page: Any, connection: Any, sketch: list[list[list[float]]]) -> None:
    page.sketchpad.load(())
    for stroke in sketch:
        driver.draw(page.sketchpad.canvas, [complex(*point) for point in stroke])
        driver.until(lambda: not connection.running("search"))
        driver.pause(0.05)


def measure(visit: str, library: str, sketches: list[Any]) -> dict[str, list[float]]:
    figures = {}
    clock = Clock()
    driver.pause(2)
    if visit == "indexed":
        figures["Gap in the interface thread, workbench not open (baseline)"] = list(clock.gaps)
        figures["Added to FreeCAD's start"] = [start_cost() for _ in range(5)]
    opened = time.perf_counter()
    FreeCADGui.activateWorkbench("SketchRetrievalWorkbench")
    from sketchretrieval.gui import dock
    from sketchretrieval.service.drawing import normalised

    page, session = dock.dock().panel.search, dock.dock().session
    clock.watch(page)
    page.sketchpad.load(normalised(tuple(tuple(complex(*point) for point in stroke) for stroke in sketches[0])))
    driver.pause(0.01)
    activated, clock.gaps, clock.busy = time.perf_counter(), [], []
    if visit == "indexing":
        session.index([library])
    driver.until(lambda: clock.painted)
    if visit == "indexed":
        figures["Activating the workbench, FreeCAD's own work included"] = [activated - opened]
        figures["First result after opening the workbench"] = [clock.painted - opened]
    for sketch in cycle(sketches) if visit == "indexing" else sketches:
        if visit == "indexing" and not session.progress:
            break
        draw(page, session.connection, sketch)
    return figures | {
        f"Pen up to painted, {visit}": clock.latencies,
        f"Gap in the interface thread, {visit}": clock.gaps,
        f"CPU time of that thread in a gap, {visit}": clock.busy,
    }


home = Path(FreeCAD.getUserAppDataDir())
driver.arrange_window()
visit, library = sys.argv[1:]
figures = measure(visit, library, json.loads((home / "sketches.json").read_text()))
(home / f"{visit}.json").write_text(json.dumps(figures))
