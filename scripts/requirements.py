"""Print the packages that pip adds to a stack of environment.sh."""

import sys
import tomllib
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

root = Path(__file__).parents[1]
config = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
project, groups = config["project"], config["dependency-groups"]
packages = [package for package in project["dependencies"] if not package.startswith("vtk")]  # FreeCAD brings it.
if sys.argv[1] == "latest":
    packages += project["optional-dependencies"]["dask"] + groups["lint"]
else:
    if sys.argv[1] == "bare":
        packages = [str(depend.text) for depend in ElementTree.parse(root / "package.xml").iterfind("{*}depend")]
    pins = (root / "scripts" / "constraints.txt").read_text(encoding="utf-8").splitlines()
    packages += [pin for pin in pins if any(name.startswith(pin.partition("==")[0]) for name in packages)]
# FreeCAD is built against its numpy, so pip must leave that alone.
print(*packages, *groups["test"], f"numpy=={version('numpy')}")
