"""The only code that imports FreeCAD or Part: read, tessellate, insert, reuse a feature."""
