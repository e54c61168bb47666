"""Labels for inserted parts."""

from itertools import count

from sketchretrieval.cad.aliases import DocumentObject


def give(obj: DocumentObject, name: str, numbered: bool = False) -> None:
    """Label `obj` "Nut_M8", or "Nut_M8 (2)" if that is taken. FreeCAD would count on from the 8, to "Nut_M001".

    An instance is always `numbered`, which leaves the plain name to its original and the bill of materials.
    """
    taken = {other.Label for other in obj.Document.Objects if other is not obj}
    labels = (name if number == 1 and not numbered else f"{name} ({number})" for number in count(1))
    obj.Label = next(label for label in labels if label not in taken)
