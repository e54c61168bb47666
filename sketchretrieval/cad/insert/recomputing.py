"""Recomputing a copied history, step by step and no more often than FreeCAD needs."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeAlias

import FreeCAD

from sketchretrieval.cad.aliases import DocumentObject
from sketchretrieval.cad.insert.references import Numbering, references
from sketchretrieval.errors import InputError

Progress: TypeAlias = Callable[[float], None]  # Told the share of the work that is done, from 0 to 1.

_SETTLING = 12  # Most passes. Each settles about one more feature of a chain.
_STRING = re.compile(r"#([0-9a-f]+)")  # In the name of a face or edge: an entry of the document's table of strings.


def needed(obj: DocumentObject) -> list[DocumentObject]:
    """`obj` and all that it depends on. Unlike a recursive copy this includes what lies in other files."""
    return _in_order([obj])


def recompute(steps: list[DocumentObject], progress: Progress, numbering: Numbering | None = None) -> None:
    """Recompute `steps` in their order, and nothing else, up to one that fails."""
    for number, step in enumerate(steps):
        progress(number / len(steps))
        if numbering:
            numbering.follow(step)
        step.touch()
        step.Document.recompute([step])
        if not step.isValid():
            return
        for user in step.InList:
            user.purgeTouched()


def settle(steps: list[DocumentObject], progress: Progress) -> bool:
    """Recompute until the faces and edges that `steps` refer to keep their names; False if they did already.

    FreeCAD names an element one way when it first enters a string in its table, and another way ever after. It follows
    such a renaming only while the shape stays the same, so a fillet would lose its edge at the user's first edit.
    """
    referred = [reference for step in steps for reference in references(step)]
    passes = known = 0

    def is_new(names: Iterable[str]) -> bool:
        return any(int(number, 16) > known for name in names for number in _STRING.findall(name))

    while passes < _SETTLING:
        bases = {base for base, element in referred if is_new([base.Shape.getElementMappedName(element)])}
        if not bases:
            break
        unsettled = [step for step in _in_order(list(bases)) if _has_shape(step) and is_new(step.Shape.ElementMap)]
        passes, known = passes + 1, max(bases.pop().Shape.Hasher.Table)
        recompute(unsettled, partial(_halving, progress, passes))
    return passes > 0


def _has_shape(obj: DocumentObject) -> bool:
    return bool(obj.isDerivedFrom("Part::Feature"))


def _halving(progress: Progress, passes: int, share: float) -> None:
    """Nobody knows how many passes there will be, so each counts as half of what is left."""
    progress(1 - (2 - share) / 2**passes)


def _in_order(objects: list[DocumentObject]) -> list[DocumentObject]:
    """With all that they need, each after that: FreeCAD 1.0.0 cannot undo a link made before its target."""
    try:
        return list(FreeCAD.getDependentObjects(objects, 1))
    except RuntimeError as error:
        raise InputError("its history runs in a circle") from error
