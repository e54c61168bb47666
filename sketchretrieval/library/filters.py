"""`Filters`, where the manual says to import it from."""

from sketchretrieval.search.filters import Filters

__all__ = ["Filters"]
