"""Print the packages that pip adds to a stack of environment.sh."""

import sys
import tomllib
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

root = Path(__file__).parents[1]
config = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
project, groups = config["project"], config["dependency-groups"]
if sys.argv[1] == "latest":
    packages = project["dependencies"] + project["optional-dependencies"]["dask"] + groups["lint"]
else:
    depends = ElementTree.parse(root / "package.xml").iterfind("{*}depend")
    packages = [depend.text for depend in depends if depend.get("optional") != "true"]
# FreeCAD is built against its numpy, so pip must leave that alone.
print(*packages, *groups["test"], f"numpy=={version('numpy')}")
