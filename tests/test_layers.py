import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "sketchretrieval"
LAYERS = ["sketch", "render", "describe", "search", "cad", "library", "evaluate", "cli", "gui"]
OWNERS = {"FreeCAD": {"cad", "gui"}, "Part": {"cad"}, "PySide": {"gui"}, "FreeCADGui": {"gui"}, "torch": set()}


def imported(layer):
    for path in [*PACKAGE.glob(f"{layer}/**/*.py"), *PACKAGE.glob(f"{layer}.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path.name, (prefix + alias.name).split(".")) for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    imports, above = list(imported(layer)), LAYERS[LAYERS.index(layer) + 1 :]
    assert imports
    assert not [(file, name) for file, name in imports if name[0] == "sketchretrieval" and set(name[1:2]) & set(above)]
    assert not [(file, name) for file, name in imports if layer not in OWNERS.get(name[0], {layer})]
