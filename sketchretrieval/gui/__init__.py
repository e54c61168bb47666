"""The only code that imports Qt or FreeCADGui: workbench, commands and panel."""
