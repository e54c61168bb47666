"""Real FreeCAD, with this addon in its Mod folder, on a virtual screen."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
FREECAD = shutil.which("freecad", path=Path(sys.executable).parent)
AVAILABLE = bool(FREECAD and shutil.which("Xvfb") and shutil.which("xdotool"))
SCREEN = 1280, 860

STARTER = """\
import sys
from pathlib import Path
from PySide import QtCore

def start():
    if not Gui.getMainWindow().property("eventLoop"):  # FreeCAD is still starting.
        return QtCore.QTimer.singleShot(50, start)
    sys.argv = {argv!r}
    sys.path.append({root!r})  # The addon takes its own folder off the path.
    try:
        code = compile(Path(sys.argv[0]).read_bytes(), sys.argv[0], "exec")
        exec(code, {{"__file__": sys.argv[0], "__name__": "window"}})
    finally:
        for name in App.listDocuments():
            App.closeDocument(name)
        Gui.getMainWindow().close()

QtCore.QTimer.singleShot(0, start)
"""
SETTINGS = """\
<?xml version="1.0" encoding="UTF-8"?>
<FCParameters><FCParamGroup Name="Root"><FCParamGroup Name="BaseApp"><FCParamGroup Name="Preferences">
  <FCParamGroup Name="General"><FCText Name="AutoloadModule">PartDesignWorkbench</FCText></FCParamGroup>
  <FCParamGroup Name="OutputWindow"><FCBool Name="checkShowReportViewOnError" Value="0"/></FCParamGroup>
  <FCParamGroup Name="Dialog"><FCBool Name="DontUseNativeDialog" Value="1"/></FCParamGroup>
  <FCParamGroup Name="NotificationArea"><FCBool Name="NonIntrusiveNotificationsEnabled" Value="0"/></FCParamGroup>
  <FCParamGroup Name="View"><FCBool Name="UseNavigationAnimations" Value="0"/>
    <FCBool Name="UseAutoRotation" Value="0"/><FCInt Name="AntiAliasing" Value="0"/></FCParamGroup>
  <FCParamGroup Name="Mod"><FCParamGroup Name="Start"><FCBool Name="ShowOnStartup" Value="0"/>
    <FCBool Name="Migration2024Complete" Value="1"/></FCParamGroup></FCParamGroup>
  </FCParamGroup><FCParamGroup Name="MainWindow"><FCParamGroup Name="Toolbars">
    <FCBool Name="Clipboard" Value="0"/><FCBool Name="Macro" Value="0"/><FCBool Name="View" Value="0"/>
    <FCBool Name="Individual Views" Value="0"/><FCBool Name="Structure" Value="0"/><FCBool Name="Help" Value="0"/>
</FCParamGroup></FCParamGroup></FCParamGroup></FCParamGroup></FCParameters>
"""


@contextmanager
def display(scale=1):
    """The name of a new X display."""
    size = f"{SCREEN[0] * scale}x{SCREEN[1] * scale}x24"
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", size, "-dpi", "96", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


def install(home):
    addon = home / "Mod" / "SketchRetrieval"
    addon.mkdir(parents=True)
    for entry in ROOT.iterdir():
        (addon / entry.name).symlink_to(entry)
    if any(Path(sys.prefix, "conda-meta").glob("freecad-0.*")):
        (addon / "package.xml").unlink()  # It asks for 1.0, for whose Qt 5 this older FreeCAD stands in.
    (home / "user.cfg").write_text(SETTINGS)


def run(script, *arguments, home, scale=1, timeout=1500):
    """Run a script in FreeCAD's window, then close the window. Returns the finished process."""
    if not (home / "user.cfg").exists():
        install(home)
    starter = home / "start.FCMacro"
    starter.write_text(STARTER.format(argv=[str(word) for word in (script, *arguments)], root=str(ROOT)))
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "WAYLAND_DISPLAY")}
    environment |= {"FREECAD_USER_HOME": str(home), "QT_QPA_PLATFORM": "xcb", "QT_SCALE_FACTOR": str(scale)}
    with display(scale) as screen, open(home / "output.log", "w+", errors="replace") as log:
        command = [FREECAD, "--user-cfg", home / "user.cfg", starter]
        environment |= {"DISPLAY": screen, "LC_ALL": "C.UTF-8"}
        finished = subprocess.run(command, env=environment, cwd=home, stdout=log, stderr=log, timeout=timeout)
        log.seek(0)
        finished.stdout = log.read()
    return finished
