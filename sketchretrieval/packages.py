"""The packages that official FreeCAD builds lack, each loaded only for the feature that needs it."""

import importlib.util
import sys
from contextlib import suppress
from importlib.machinery import PathFinder

from sketchretrieval.errors import MissingPackage

OPTIONAL = {  # Module: its package, and what it is for.
    "cv2": ("opencv-python-headless", "photos and scans"),
    "ezdxf": ("ezdxf", "DXF drawings"),
    "pypdfium2": ("pypdfium2", "PDF drawings"),
    "sklearn": ("scikit-learn", "the papers' methods"),
    "trimesh": ("trimesh", "STL mesh files"),
    "vtkmodules": ("vtk", "OBJ, OFF and PLY mesh files"),  # Official builds ship it, though some distributions' do not.
}


def require(*modules: str) -> None:
    """Import the optional modules that one feature needs, or raise a `MissingPackage` that names their packages."""
    absent = tuple(OPTIONAL[module][0] for module in modules if not _imports(module))
    if absent:
        raise MissingPackage(f"{OPTIONAL[modules[0]][1]} need {' and '.join(absent)} to be installed", absent)


def is_present(module: str) -> bool:
    """Whether a module could be imported now, without doing so. FreeCAD 1.0 has no spec to find once it is loaded."""
    importlib.invalidate_caches()
    return bool(sys.modules.get(module) or importlib.util.find_spec(module))


def _imports(module: str) -> bool:
    """Only importing tells: some AppImages hold an OpenCV that is found, but fails to load."""
    if module not in sys.modules:
        importlib.invalidate_caches()  # It may have been installed since this process began.
    with suppress(ImportError):
        return bool(importlib.import_module(module))
    # A broken copy comes first on the path, and hides one that was installed for it.
    added = [folder for folder in sys.path if "AdditionalPythonPackages" in folder]
    if not PathFinder.find_spec(module, added):
        return False
    vars(sys).pop("OpenCV_LOADER", None)  # Left by its failed import, and taken for a recursion by the next.
    importlib.import_module("numpy")  # FreeCAD's own, before any that another addon has put there.
    sys.path[:0] = added
    try:
        return bool(importlib.import_module(module))
    except ImportError:
        return False
    finally:
        for folder in added:
            sys.path.remove(folder)
