"""What the objects of other workbenches are, told by their classes and properties, with none of them installed."""

import re
from collections.abc import Iterator

from sketchretrieval.cad.archive import Archive, Stored

_ASSEMBLY3 = re.compile(r"(asm3|[aA]ssembly3)\.")
_CAM = ("Path.", "PathScripts.")
_AIR = ("IfcSpace", "IfcOpeningElement")


def assembly3_class(stored: Stored) -> str:
    """Such as "Assembly", "AsmPartGroup" or "AsmElement"; empty for an object of another workbench."""
    return stored.text("Proxy", "class") if _ASSEMBLY3.search(stored.text("Proxy", "module")) else ""


def holder_of_parts(archive: Archive, container: Stored) -> Stored:
    """The object that lists a container's members. Assembly3 keeps them in a group beside its constraints."""
    inner = (archive.objects.get(name) for name, *_ in container.references("Group") if assembly3_class(container))
    return next((group for group in inner if group and assembly3_class(group) == "AsmPartGroup"), container)


def is_inserted(stored: Stored) -> bool:
    """A sub-assembly or an A2plus part, which repeats what another object or file holds."""
    return stored.type == "Assembly::AssemblyLink" or bool(stored.copied_file)


def only_refers(stored: Stored) -> bool:
    """Whether an object leaves alone all that it links to, although that may be hidden."""
    return bool(assembly3_class(stored) or stored.text("PathResource")) or stored.text("Proxy", "module").startswith(
        _CAM
    )


def helpers(archive: Archive) -> Iterator[str]:
    """The names of what has a shape but is no part: stock, tools, rooms, constraints and the keepers of variants."""
    for stored in archive.objects.values():
        is_air = stored.text("Proxy", "module") == "ArchSpace" or stored.text("IfcClass") in _AIR
        is_sum = stored.text("Proxy", "class") == "SimpleAssemblyShape"  # A2plus's whole, a second time.
        if is_air or is_sum or (only_refers(stored) and assembly3_class(stored) != "Assembly"):
            yield stored.name
        yield from (name for name, *_ in stored.references("BitBody") + stored.references("LinkCopyOnChangeGroup"))
        if stored.type == "App::LinkGroup" and stored.name.startswith("CopyOnChangeGroup"):
            yield stored.name  # It outlives a link that is deleted.
