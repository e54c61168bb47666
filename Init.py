# FreeCAD runs this file on every start, with or without a window. The workbench needs nothing here.
