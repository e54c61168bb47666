"""Finding a Python for the workers from inside each kind of build."""

import os
import sys

import FreeCAD
import pytest

from sketchretrieval.cad import paths

PYTHON = "python{}.{}".format(*sys.version_info)
BUILDS = {  # FreeCAD's home, Python's prefix, and the interpreter.
    "AppImage": ("mount/usr", "mount/usr", "mount/usr/bin/python"),
    "Snap": ("snap/usr", "snap/usr", f"usr/bin/{PYTHON}"),
    "Flatpak": ("app/freecad", "runtime", f"runtime/bin/{PYTHON}"),
    "macOS": ("Contents/Resources", "Contents/Resources", "Contents/Resources/bin/python"),
    "Windows": ("FreeCAD", "FreeCAD/bin", "FreeCAD/bin/python.exe"),
}


@pytest.mark.parametrize("build", BUILDS)
def test_workers_get_freecads_own_python_and_its_additional_packages(tmp_path, monkeypatch, build):
    home, prefix, python = (tmp_path / path for path in BUILDS[build])
    for program in python, tmp_path / "usr/bin/python3":
        program.parent.mkdir(parents=True, exist_ok=True)
        program.touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "usr/bin"))
    monkeypatch.setattr(FreeCAD, "getHomePath", lambda: str(home))
    monkeypatch.setattr(sys, "executable", str(home / "bin" / "freecad"))
    monkeypatch.setattr(sys, "base_prefix", str(prefix))
    found, environment = paths.python_command()
    assert found == str(python)
    assert str(paths.packages_dir()) in environment["PYTHONPATH"].split(os.pathsep)
