"""Which of the packages that the workbench needs are absent."""

from importlib.util import find_spec

REQUIRED = {  # Module: package.
    "lxml": "lxml",
    "numpy": "numpy",
    "PIL": "pillow",
    "scipy": "scipy",
}


def missing() -> dict[str, str]:
    """Each absent package, with no further explanation."""
    return {package: "" for module, package in REQUIRED.items() if find_spec(module) is None}


def broken(error: ImportError) -> dict[str, str]:
    """The package that is there but failed to import, with what it said."""
    modules = [(error.name or "").partition(".")[0]]
    trace = error.__traceback__
    while trace:
        modules.insert(1, trace.tb_frame.f_globals.get("__name__", "").partition(".")[0])
        trace = trace.tb_next
    return {next((REQUIRED[module] for module in modules if module in REQUIRED), modules[0]): str(error)}
