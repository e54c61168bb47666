"""The packages that official FreeCAD builds lack, each loaded only for the feature that needs it."""

from importlib import import_module

from sketchretrieval.errors import MissingPackage

OPTIONAL = {  # Module: its package, and what it is for.
    "cv2": ("opencv-python-headless", "photos and scans"),
    "ezdxf": ("ezdxf", "DXF drawings"),
    "networkx": ("networkx", "mesh files"),
    "pypdfium2": ("pypdfium2", "PDF drawings"),
    "sklearn": ("scikit-learn", "the papers' methods"),
    "trimesh": ("trimesh", "mesh files"),
}


def require(*modules: str) -> None:
    """Import the optional modules that one feature needs, or raise a `MissingPackage` that names their packages."""
    absent = tuple(OPTIONAL[module][0] for module in modules if not _imports(module))
    if absent:
        raise MissingPackage(f"{OPTIONAL[modules[0]][1]} need {' and '.join(absent)} to be installed", absent)


def _imports(module: str) -> bool:
    """Only importing tells: some AppImages hold an OpenCV that is found, but fails to load."""
    try:
        import_module(module)
    except ImportError:
        return False
    return True
