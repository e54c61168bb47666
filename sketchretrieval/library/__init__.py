"""The public face: `Library`, `Filters` and `search_all`."""
