"""The only code that imports Qt or FreeCADGui: workbench, commands and panel."""

import os

ADDON = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
ICONS = os.path.join(ADDON, "icons")
