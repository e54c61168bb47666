"""The faces, edges and vertices that the steps of a history refer to by number."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from sketchretrieval.cad.aliases import DocumentObject, Shape

_ELEMENT = re.compile(r"(Face|Edge|Vertex)(\d+)")
_LISTS = {"Face": "Faces", "Edge": "Edges", "Vertex": "Vertexes"}
_MIRRORS = ("ExternalGeometry", "EdgeLinks")  # Properties that only FreeCAD can change, since others go with them.
_SAME = 1e-5  # Millimetres.


def references(obj: DocumentObject) -> list[tuple[DocumentObject, str]]:
    """The elements of other objects' shapes that `obj` refers to."""
    return [(base, sub) for _, links in _links(obj) for base, subs in links for sub in subs if _is_element(base, sub)]


class Numbering:
    """Where the elements that `steps` refer to lie before a recompute, which may number them otherwise."""

    def __init__(self, steps: Sequence[DocumentObject]) -> None:
        self.is_complete = True  # Whether every reference so far is known to lead where it did.
        self._shapes = {base: _nameless(base) for base in {base for step in steps for base, _ in references(step)}}

    def follow(self, step: DocumentObject) -> None:
        """Point `step` at the same elements of the shapes as they are now."""
        for name, links in _links(step):
            new = [(base, self._renumbered(base, subs)) for base, subs in links]
            if new != [(base, list(subs)) for base, subs in links]:
                if name in _MIRRORS:
                    self.is_complete = False
                else:
                    setattr(step, name, new if "List" in step.getTypeIdOfProperty(name) else new[0])

    def _renumbered(self, base: DocumentObject, subs: Sequence[str]) -> list[str]:
        names = list(subs)
        for kind, plural in _LISTS.items():
            if places := [at for at, sub in enumerate(subs) if sub.startswith(kind) and _is_element(base, sub)]:
                old, new = getattr(self._shapes[base], plural), _marks(getattr(_nameless(base), plural))
                for at in places:
                    index = int(subs[at].removeprefix(kind)) - 1
                    found = (
                        np.flatnonzero(abs(new - _marks([old[index]])).max(axis=1) < _SAME)
                        if index < len(old)
                        else np.zeros(0, int)
                    )
                    if not len(found):
                        self.is_complete = False
                    elif index not in found:
                        names[at] = f"{kind}{found[0] + 1}"
        return names


def _nameless(obj: DocumentObject) -> Shape:
    """Its shape without the names of its elements, which make listing those many times slower."""
    shape = obj.Shape if obj.Shape.isNull() else obj.Shape.copy(False)
    if shape.ElementMapSize:
        shape.ElementMap = {}
    return shape


def _marks(elements: Sequence[Shape]) -> np.ndarray:
    """(n, 4): each one's centre and length."""
    marks = [(*one.Point, 0) if one.ShapeType == "Vertex" else (*one.CenterOfMass, one.Length) for one in elements]
    return np.reshape(marks, (-1, 4))


def _links(obj: DocumentObject) -> Iterator[tuple[str, list[tuple[DocumentObject, Sequence[str]]]]]:
    for name in obj.PropertiesList:
        if "LinkSub" in obj.getTypeIdOfProperty(name) and (value := obj.getPropertyByName(name)):
            yield name, value if isinstance(value, list) else [value]


def _is_element(base: DocumentObject, sub: str) -> bool:
    return bool(base and base.isDerivedFrom("Part::Feature") and _ELEMENT.fullmatch(sub))
