"""Where FreeCAD keeps a user's files, and which Python can run a worker."""

import os
import shutil
import sys
from pathlib import Path
from types import ModuleType

from sketchretrieval.errors import InputError

_FOLDER = "SketchRetrieval"


def config_dir() -> Path:
    """For what must never be lost: profiles and the vocabulary."""
    freecad = _freecad()
    return Path(freecad.getUserConfigDir() if freecad else _usual("XDG_CONFIG_HOME", ".config", "Preferences"), _FOLDER)


def data_dir() -> Path:
    """For what can be rebuilt: the indexes."""
    freecad = _freecad()
    usual = _usual("XDG_DATA_HOME", ".local/share", "Application Support")
    return Path(freecad.getUserAppDataDir() if freecad else usual, _FOLDER)


def packages_dir() -> Path:
    """Where the Addon Manager puts Python packages. FreeCAD searches it last, and only if it was there at the start."""
    return data_dir().parent / "AdditionalPythonPackages" / "py{}{}".format(*sys.version_info)


def python_command() -> tuple[str, dict[str, str]]:
    """A Python of this version, and an environment in which it finds FreeCAD, this package and its dependencies.

    Inside FreeCAD `sys.executable` is FreeCAD itself, and the Addon Manager's packages are only on `sys.path`.
    """
    folders = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    if Path(sys.executable).name.lower().startswith("python") or not (freecad := _freecad()):
        executable = sys.executable
    else:
        home = Path(freecad.getHomePath())
        executable = _bundled_python(home)
        folders += [str(home / "lib"), str(home / "bin"), str(packages_dir())]
    return executable, {**os.environ, "PYTHONPATH": os.pathsep.join(dict.fromkeys(folders))}


def _bundled_python(home: Path) -> str:
    """`freecad.utils.get_python_exe` may answer with any Python on PATH, which could not load FreeCAD's modules.

    The Windows, macOS and AppImage builds keep theirs in `bin`. The Snap and the Flatpak may use their runtime's.
    """
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    prefix = Path(sys.base_prefix)
    for path in (
        *(home / "bin" / name for name in (version, "python.exe", "python3", "python")),
        prefix / "bin" / version,
        prefix / "python.exe",
    ):
        if path.is_file():
            return str(path)
    if found := shutil.which(version):
        return found
    raise InputError(f"indexing needs FreeCAD's own {version}, which is neither in {home / 'bin'} nor in {prefix}")


def _freecad() -> ModuleType | None:
    try:
        import FreeCAD
    except ImportError:
        return None
    return FreeCAD


def _usual(variable: str, linux: str, macos: str) -> Path:
    """Where FreeCAD would keep such files if it were installed."""
    if sys.platform == "win32":
        return Path(os.environ["APPDATA"], "FreeCAD")
    if sys.platform == "darwin":
        return Path.home() / "Library" / macos / "FreeCAD"
    return Path(os.environ.get(variable) or Path.home() / linux, "FreeCAD")
