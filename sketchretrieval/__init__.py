"""Find the parts of a CAD library from a rough sketch.

Names load on first use, because FreeCAD imports this package while it starts.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "Feature": "geometry.feature",
    "Filters": "search.filters",
    "InputError": "errors",
    "Library": "library.library",
    "Match": "parts",
    "Mesh": "parts",
    "Part": "parts",
    "Query": "search.query",
    "Site": "geometry.site",
    "Sketch": "sketch.sketch",
    "dimensions": "cad.rebuild.editable",
    "duplicates": "library.duplicates",
    "fill": "cad.insert.fill",
    "replace": "cad.insert.replace",
    "reuse": "cad.reuse.reuse",
    "insert": "cad.insert.insert",
    "search_all": "library.library",
}
__all__ = [
    "Feature",
    "Filters",
    "InputError",
    "Library",
    "Match",
    "Mesh",
    "Part",
    "Query",
    "Site",
    "Sketch",
    "dimensions",
    "duplicates",
    "fill",
    "insert",
    "replace",
    "reuse",
    "search_all",
]

if TYPE_CHECKING:
    from sketchretrieval.cad.insert.fill import fill
    from sketchretrieval.cad.insert.insert import insert
    from sketchretrieval.cad.insert.replace import replace
    from sketchretrieval.cad.rebuild.editable import dimensions
    from sketchretrieval.cad.reuse.reuse import reuse
    from sketchretrieval.errors import InputError
    from sketchretrieval.geometry.feature import Feature
    from sketchretrieval.geometry.site import Site
    from sketchretrieval.library.duplicates import duplicates
    from sketchretrieval.library.library import Library, search_all
    from sketchretrieval.parts import Match, Mesh, Part
    from sketchretrieval.search.filters import Filters
    from sketchretrieval.search.query import Query
    from sketchretrieval.sketch.sketch import Sketch
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
