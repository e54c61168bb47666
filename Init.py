# FreeCAD runs this file on every start, just after putting this whole folder first on the path. There our `tests`,
# `scripts` and the like would hide other addons' modules, so the package is imported and the folder is taken off again.
import os
import sys

import sketchretrieval

while os.path.realpath(sys.path[0]) == os.path.realpath(os.path.dirname(sketchretrieval.__path__[0])):
    del sys.path[0]
