"""The one place in the tree that holds a part's dimensions, and changing them there."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from numbers import Real
from typing import NamedTuple

import FreeCAD
import Part

from sketchretrieval.cad.aliases import DocumentObject
from sketchretrieval.cad.rebuild.apart import Progress, unwatched
from sketchretrieval.errors import InputError

LENGTH, DISTANCE, ANGLE, COUNT, NUMBER = (
    f"App::Property{k}" for k in ("Length", "Distance", "Angle", "Integer", "Float")
)
UNITS = {LENGTH: "mm", DISTANCE: "mm", ANGLE: "deg", COUNT: "", NUMBER: ""}
_FEATURE_SIZES = ("Length", "Width", "Height", "LengthFwd", "Diameter", "Radius", "Radius1", "Radius2", "Depth", "Size")
_MOST_FEATURE_SIZES = 12
_LARGEST = 1e7  # Millimetres. The kernel's tolerance is lost beyond it.


class Variable(NamedTuple):
    """A value, in millimetres or degrees, and the type of property that holds it."""

    value: float
    kind: str = LENGTH


class Slot(NamedTuple):
    """Where a history keeps a variable: a property, a constraint or a cell."""

    obj: DocumentObject
    path: str
    variable: Variable


def add_holder(owner: DocumentObject, variables: Mapping[str, Variable]) -> dict[str, Slot]:
    """A VarSet with a property for each of `variables`, in `owner` if that holds objects. None is added for none."""
    if not variables:
        return {}
    holder, slots = owner.Document.addObject("App::VarSet", "Dimensions"), {}
    for name, variable in variables.items():
        path = re.sub(r"\W+|^(?=\d)", "_", name, flags=re.ASCII)
        while path in holder.PropertiesList or _is_reserved(holder, path):
            path += "_"
        holder.addProperty(variable.kind, path, "Dimensions")
        slots[name] = Slot(holder, path, variable)
        _assign(slots[name], variable.value)
    if owner.isDerivedFrom("PartDesign::Body") or owner.isDerivedFrom("App::Part"):
        owner.addObject(holder)
    return slots


def found(root: DocumentObject) -> dict[str, Slot]:
    """The variables of a real history that no formula sets: those its author named, and then its features' sizes."""
    objects = FreeCAD.getDependentObjects([root], 1)
    formulas = [text for obj in objects for _, text in obj.ExpressionEngine]
    formulas += [obj.getContents(cell) for obj in objects if _is_sheet(obj) for cell in obj.getUsedCells()]
    used = set(re.findall(r"\w+", " ".join(formulas)))
    named = [(name, slot) for obj in objects for name, slot in _tabled(obj) if name in used]
    named += [pair for obj in objects for pair in _constrained(obj)]
    sized = [pair for obj in objects for pair in _sized(obj, root)]
    slots: dict[str, Slot] = {}
    for name, slot in named + sized[:_MOST_FEATURE_SIZES]:
        slots[f"{_word(slot.obj.Label)}{name}" if name in slots else name] = slot
    return slots


def gathered(root: DocumentObject) -> dict[str, Slot]:
    """`found`, all in one table: a new VarSet that drives them, unless one table holds them all already."""
    slots = found(root)
    homes = {slot.obj for slot in slots.values()}
    if len(homes) == 1 and all(_is_sheet(home) or home.TypeId == "App::VarSet" for home in homes):
        return slots
    moved = add_holder(root, {name: slot.variable for name, slot in slots.items()})
    for name, (obj, path, _) in slots.items():
        formula = f"{moved[name].obj.Name}.{moved[name].path}"
        if _is_sheet(obj):
            obj.set(path, f"={formula}")
        else:
            obj.setExpression(path, formula)
    return moved


def checked(variables: Mapping[str, Variable], wanted: Mapping[str, float]) -> dict[str, float]:
    """Those of `wanted` that change something. An `InputError` refuses a name or value that cannot be right."""
    for name, value in wanted.items():
        if name not in variables:
            close = get_close_matches(str(name), list(variables), 1)
            has = f"; did you mean “{close[0]}”?" if close else f"; it has {', '.join(variables) or 'none'}"
            raise InputError(f"this part has no dimension “{name}”{has}")
        if isinstance(value, bool) or not isinstance(value, Real) or not abs(value) < _LARGEST:
            raise InputError(f"{name} must be a number under {_LARGEST:,.0f}, not {value!r}")
        if variables[name].kind == LENGTH and value <= 0 < variables[name].value:
            raise InputError(f"{name} must be more than 0")
        if variables[name].kind == COUNT and value != int(value):
            raise InputError(f"{name} must be a whole number")
    return {name: float(value) for name, value in wanted.items() if not math.isclose(value, variables[name].value)}


def change(
    root: DocumentObject, slots: Mapping[str, Slot], changes: Mapping[str, float], progress: Progress = unwatched
) -> None:
    """Set some variables and recompute. After an `InputError`, which says what fails, the objects are of no use."""
    solids = len(Part.getShape(root).Solids)
    for name, value in changes.items():
        _assign(slots[name], value)
    objects = FreeCAD.getDependentObjects([root], 1)
    # Otherwise FreeCAD 1.0 keeps one of the pieces of a Body that falls apart, and says nothing.
    for body in (obj for obj in objects if changes and not getattr(obj, "AllowCompound", True)):
        body.AllowCompound = True
    for number, obj in enumerate(objects):
        if obj is root or obj.isDerivedFrom("PartDesign::Feature"):
            progress(number / len(objects))
            root.Document.recompute([obj])
            if failed := next((other for other in objects[: number + 1] if not other.isValid()), None):
                raise refusal(changes, f"“{failed.Label}” fails ({' '.join(failed.getStatusString().split())})")
    root.Document.recompute([root])
    shape = Part.getShape(root)
    if shape.isNull() or not shape.isValid() or any(solid.Volume <= 0 for solid in shape.Solids):
        raise refusal(changes, "its faces cut through each other")
    if len(shape.Solids) != solids:
        raise refusal(changes, f"it would be in {len(shape.Solids)} pieces")


def refusal(changes: Mapping[str, float], reason: str) -> InputError:
    values = ", ".join(f"{name} = {value:g}" for name, value in changes.items())
    return InputError(f"{values} gives no valid solid: {reason}")


def _assign(slot: Slot, value: float) -> None:
    if _is_sheet(slot.obj):
        slot.obj.set(slot.path, f"={value!r} {UNITS[slot.variable.kind]}".strip())
    else:
        setattr(slot.obj, slot.path, int(value) if slot.variable.kind == COUNT else float(value))


def _tabled(obj: DocumentObject) -> Iterator[tuple[str, Slot]]:
    """The plain values of a VarSet, and those of a spreadsheet that have an alias."""
    if obj.TypeId == "App::VarSet":
        for name in obj.PropertiesList:
            if not _is_driven(obj, name) and (variable := _variable(getattr(obj, name), obj.getTypeIdOfProperty(name))):
                yield name, Slot(obj, name, variable)
    elif _is_sheet(obj):
        for cell in obj.getUsedCells():
            plain = re.fullmatch(r"=?\s*-?[\d.,]+(e-?\d+)?\s*[a-zµ°\"']*", obj.getContents(cell))
            if plain and (alias := obj.getAlias(cell)) and (variable := _variable(getattr(obj, cell, None))):
                yield alias, Slot(obj, cell, variable)


def _constrained(obj: DocumentObject) -> Iterator[tuple[str, Slot]]:
    for index, rule in enumerate(obj.Constraints if obj.isDerivedFrom("Sketcher::SketchObject") else ()):
        sized = rule.Type.startswith(("Distance", "Radius", "Diameter", "Angle"))
        driven = any(
            _is_driven(obj, f"Constraints{end}") for end in (f".{rule.Name}", f".<<{rule.Name}>>", f"[{index}]")
        )
        if (
            rule.Name
            and sized
            and rule.Driving
            and rule.IsActive
            and not driven
            and (variable := _variable(obj.getDatum(index)))
        ):
            yield rule.Name, Slot(obj, f"Constraints[{index}]", variable)


def _sized(obj: DocumentObject, root: DocumentObject) -> Iterator[tuple[str, Slot]]:
    if not obj.isDerivedFrom("Part::Feature") or obj.isDerivedFrom("Part::Datum") or hasattr(obj, "Proxy"):
        return
    idle = {"Length"} if getattr(obj, "Type", "Length") not in ("Length", "TwoLengths") else set()
    idle |= {"Depth"} if getattr(obj, "DepthType", "") == "ThroughAll" else set()
    idle |= {"Diameter"} if getattr(obj, "ThreadType", "None") != "None" else set()
    for name in _FEATURE_SIZES:
        if (
            name in obj.PropertiesList
            and name not in idle
            and not _is_driven(obj, name)
            and "ReadOnly" not in obj.getEditorMode(name)
        ):
            variable = _variable(getattr(obj, name))
            if variable and variable.value and UNITS[variable.kind] == "mm":
                yield ("" if obj is root else _word(obj.Label)) + name.removesuffix("Fwd"), Slot(obj, name, variable)


def _variable(value: object, type_: str = "") -> Variable | None:
    if isinstance(value, FreeCAD.Units.Quantity):
        if value.Unit == FreeCAD.Units.Length:
            return Variable(value.Value, LENGTH if value.Value > 0 else DISTANCE)
        if value.Unit == FreeCAD.Units.Angle:
            return Variable(value.Value, ANGLE)
        return Variable(value.Value, NUMBER) if value.Unit == FreeCAD.Units.Unit() else None
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Variable(float(value), COUNT if type_.startswith(COUNT) else NUMBER)
    return None


def _is_driven(obj: DocumentObject, path: str) -> bool:
    return any(driven.lstrip(".") == path for driven, _ in obj.ExpressionEngine)


def _is_reserved(holder: DocumentObject, name: str) -> bool:
    """A formula reads names such as "h" and "pi" as units or constants."""
    with suppress(Exception):
        holder.evalExpression(name)
        return True
    return False


def _is_sheet(obj: DocumentObject) -> bool:
    return obj.isDerivedFrom("Spreadsheet::Sheet")


def _word(label: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"\w+", label))
