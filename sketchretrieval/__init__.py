"""Find the parts of a CAD library from a rough sketch.

Names load on first use, because FreeCAD imports this package while it starts.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "errors",
    "Library": "library.library",
    "Match": "parts",
    "Part": "parts",
    "Sketch": "sketch.sketch",
    "insert": "cad.insert.insert",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
