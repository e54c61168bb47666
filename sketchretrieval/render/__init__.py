"""Mesh -> viewpoints -> line images -> the representative few."""
