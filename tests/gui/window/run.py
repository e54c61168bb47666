"""Runs pytest inside FreeCAD's window, and then leaves FreeCAD to close in the middle of indexing."""

import sys
from pathlib import Path

import FreeCAD
import pytest

from tests.gui import driver, shapes

AT_START = sorted(name for name in sys.modules if name.startswith("sketchretrieval"))
home = Path(FreeCAD.getUserAppDataDir())
(home / "imported at start").write_text(" ".join(AT_START))

driver.arrange_window()
options = ["-q", "--capture=sys", "-p", "no:cacheprovider", "-p", "no:faulthandler", "-p", "no:hypothesispytest"]
pytest.main([*options, f"--confcutdir={Path(__file__).parent}", f"--basetemp={home / 'tmp'}", *sys.argv[1:]])

session = sys.modules["sketchretrieval.gui.dock"].dock().session
session.index([str(shapes.crowd(home / "crowd"))])
driver.until(lambda: session.progress.done)
(home / "closed while indexing").touch()
