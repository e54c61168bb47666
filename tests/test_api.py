import ast
import inspect
from pathlib import Path

import pytest

import sketchretrieval as sr


def test_an_editor_sees_every_public_name():
    tree = ast.parse(Path(sr.__file__).read_text(encoding="utf-8"))
    (checking,) = (node for node in tree.body if isinstance(node, ast.If))
    typed = {alias.name: node.module for node in checking.body for alias in node.names}
    assert typed == {name: f"sketchretrieval.{home}" for name, home in sr._HOMES.items()}
    assert sorted(typed) == sorted(sr.__all__)


@pytest.mark.parametrize("name", sr.__all__)
def test_every_public_name_has_a_docstring(name):
    if sr._HOMES[name].startswith("cad"):
        pytest.importorskip("FreeCAD")
    public = getattr(sr, name)
    members = inspect.getmembers(public, lambda member: inspect.isroutine(member) or isinstance(member, property))
    assert public.__doc__
    assert [name for name, member in members if not name.startswith("_") and not member.__doc__] == []
