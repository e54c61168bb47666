"""A library of parametric sample parts, built on the spot so that a newcomer has something to search."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from sketchretrieval.cad import documents
from sketchretrieval.cad.samples import drive, fasteners, fittings, machine, structure
from sketchretrieval.cad.samples.model import Model

_SHELVES = {
    "Drive": drive,
    "Fasteners": fasteners,
    "Fittings": fittings,
    "Machine parts": machine,
    "Structure": structure,
}


def build(folder: Path, progress: Callable[[int, int], None] | None = None) -> list[Path]:
    """Write the samples that `folder` lacks, and return the paths of all. One that the user has edited is kept.

    `progress` is called with the number done and the total.
    """
    recipes = {
        Path(folder, shelf, f"{label}.FCStd"): recipe
        for shelf, module in _SHELVES.items()
        for label, recipe in module.PARTS.items()
    } | {Path(folder, "Drive", f"{label}.step"): recipe for label, recipe in drive.EXPORTED.items()}
    for done, (path, recipe) in enumerate(recipes.items(), 1):
        if not path.exists():
            write(path, recipe)
        if progress:
            progress(done, len(recipes))
    return list(recipes)


def write(path: Path, recipe: Callable[[Model], None]) -> None:
    """One sample, whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with documents.scratch() as document, TemporaryDirectory(dir=path.parent, prefix=".") as partial:
        model = Model(document, path.stem)
        recipe(model)
        model.save(Path(partial, path.name))
        Path(partial, path.name).replace(path)
