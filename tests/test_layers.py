import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "sketchretrieval"
ROOMS = ["sketch", "render", "describe", "geometry", "search", "methods", "cad", "store", "profiles", "indexing"]
ROOMS += ["library", "evaluate", "cli", "service", "gui"]
OWNERS = {"FreeCAD": {"cad", "gui"}, "Part": {"cad"}, "PySide": {"gui"}, "FreeCADGui": {"gui"}, "torch": set()}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_text(encoding="utf-8"))
    for path in PACKAGE.rglob("*.py")
    if path.parent != PACKAGE or not path.name.startswith("__")
}


def room(module):
    return module.partition(".")[0]


def height(module):
    return ROOMS.index(room(module)) if "." in module else -1


def imported(module):
    """Every imported name in full, also those inside functions and those only for the type checker."""
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + alias.name for alias in node.names)


def own_imports(module):
    names = {name.removeprefix("sketchretrieval.") for name in imported(module) if room(name) == "sketchretrieval"}
    return {found for name in names for found in (name, name.rpartition(".")[0]) if found in MODULES}


def test_imports_run_down():
    edges = [(module, other) for module in MODULES for other in own_imports(module)]
    assert ("library.library", "parts") in edges
    assert [(module, other) for module, other in edges if height(other) > height(module)] == []


def test_imports_run_in_no_circle():
    order = list(TopologicalSorter({module: own_imports(module) for module in MODULES}).static_order())
    assert order.index("parts") < order.index("library.library")


def test_sql_stays_with_the_stored_data():
    sql = re.compile(r"\b(SELECT .+ FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|CREATE TABLE|PRAGMA)\b")
    texts = {module: " ".join(map(ast.unparse, tree.body)) for module, tree in MODULES.items()}
    assert {room(module) for module, text in texts.items() if sql.search(text)} == {"store", "profiles"}


def test_a_search_does_not_wait_for_slow_imports():
    script = "import sys, sketchretrieval.library.library; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=PACKAGE.parent, text=True).split()
    assert "numpy" in loaded
    assert {"FreeCAD", "scipy.sparse", "scipy.special", "sklearn", "trimesh"}.isdisjoint(loaded)


def test_freecad_and_qt_stay_in_their_rooms():
    uses = [(module, room(name)) for module in MODULES for name in imported(module) if room(name) in OWNERS]
    assert ("gui.widgets", "PySide") in uses
    assert [(module, name) for module, name in uses if room(module) not in OWNERS[name]] == []
