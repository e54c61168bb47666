"""What an FCStd file stores, read from its zip archive.

Opening the file as a document would import the Python modules that it names and open every file that it links.
Nothing here does either, and nothing here needs FreeCAD.
"""

import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from sketchretrieval import limits
from sketchretrieval.errors import InputError

ORIGIN = b"Snapshot of "  # In the zip comment of a snapshot, followed by the path of the document's own file.
A2PLUS = "A2plusAssembly"  # The name that is given here to the whole of an A2plus file, which has no object for it.


class Reference(NamedTuple):
    """What a link property points at. `file` is empty within one file; `sub` is a path such as "Body.Pad.Face1"."""

    name: str
    file: str = ""
    sub: str = ""


@dataclass(frozen=True, eq=False)
class Stored:
    """One object, or the document itself, as the XML elements of its properties."""

    name: str
    type: str
    properties: dict[str, Element]
    extensions: frozenset[str] = frozenset()

    @property
    def label(self) -> str:
        return self.text("Label") or self.name

    @property
    def copied_file(self) -> str:
        """The file whose shape A2plus has copied into this object."""
        file = self.text("sourceFile").replace("\\", "/")
        return "" if file == "converted" else file

    def text(self, prop: str, attribute: str = "value") -> str:
        """An attribute of the element that holds a property's value; empty if there is none."""
        element = self.properties.get(prop)
        return "" if element is None or not len(element) else element[0].get(attribute, "")

    def flag(self, prop: str) -> bool:
        return self.text(prop) == "true"

    def numbers(self, prop: str, *attributes: str) -> list[float]:
        """Several attributes of a property's value; empty if there is no such property."""
        return [float(text) for attribute in attributes if (text := self.text(prop, attribute))]

    def references(self, prop: str) -> list[Reference]:
        element = self.properties.get(prop)
        return [] if element is None else list(_references(element))

    def links(self) -> Iterator[tuple[str, Reference]]:
        """Every reference to another object, with the name of the property that holds it."""
        for prop, element in self.properties.items():
            if "Link" in element.get("type", ""):
                for reference in _references(element):
                    yield prop, reference


class Archive:
    """The bytes of one FCStd file. `path` is where its links to other files start from."""

    def __init__(self, data: bytes, path: Path) -> None:
        self._zip = unzip(data, "FreeCAD document")
        origin = os.fsdecode(self._zip.comment.partition(ORIGIN)[2])
        self.path = Path(origin) if origin and not is_remote(origin) else path
        self._members = {info.filename: info.file_size for info in self._zip.infolist()}
        root = self._xml("Document.xml")
        self.document = _stored(root, "")
        self.links_out = any(link.get("file") for link in root.iter("XLink"))  # Expressions count too.
        types = {element.get("name"): element.get("type", "") for element in root.iterfind("Objects/Object")}
        objects = (_stored(data, types.get(data.get("name"), "")) for data in root.iterfind("ObjectData/Object"))
        self.objects = {stored.name: stored for stored in objects}
        if any(stored.copied_file for stored in self.objects.values()):
            self.objects[A2PLUS] = _container_of_all(self.objects)

    @classmethod
    def read(cls, path: Path) -> "Archive":
        """Read at once, so that no handle stays open and a later save cannot mix two versions."""
        limits.require(path.stat().st_size, limits.FILE_BYTES, "bytes")
        return cls(path.read_bytes(), path)

    @cached_property
    def views(self) -> dict[str, Stored]:
        """How each object is displayed. A file that was saved without a window has none."""
        if "GuiDocument.xml" not in self._members:
            return {}
        try:
            providers = self._xml("GuiDocument.xml").iterfind("ViewProviderData/ViewProvider")
        except InputError:
            return {}  # FreeCAD too opens a file whose view data is damaged.
        return {view.name: view for view in (_stored(provider, "") for provider in providers)}

    def visible(self, stored: Stored) -> bool:
        """Before FreeCAD 0.19, only the view data said so."""
        holder = stored if "Visibility" in stored.properties else self.views.get(stored.name, stored)
        return holder.text("Visibility") != "false"

    def holds(self, stored: Stored, prop: str) -> bool:
        """Whether a property has data in a member of its own."""
        return self._members.get(stored.text(prop, "file"), 0) > 0

    def data(self, stored: Stored, prop: str) -> bytes:
        return self._read(stored.text(prop, "file")) if self.holds(stored, prop) else b""

    def rows(self, stored: Stored, prop: str, dtype: str, width: int) -> np.ndarray:
        """A list property, which is stored as a count and that many rows of numbers: (count, width)."""
        data = self.data(stored, prop)
        count = struct.unpack_from("<I", data)[0] if data else 0
        return np.frombuffer(data[4:], dtype, count * width).reshape(count, width)

    def _read(self, member: str) -> bytes:
        try:
            return self._zip.read(member)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise InputError(f"it is damaged: {member} cannot be unpacked") from error

    def _xml(self, member: str) -> Element:
        if member not in self._members:
            raise InputError(f"it is not a FreeCAD document: the archive has no {member}")
        try:
            return ElementTree.fromstring(self._read(member))
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise InputError(f"it is damaged: {member} is not valid XML ({error})") from error


def is_remote(path: str) -> bool:
    """Whether a path names another computer. Even asking if it exists would hand that one the user's credentials."""
    return path.replace("\\", "/").startswith("//")


def unzip(data: bytes, kind: str) -> zipfile.ZipFile:
    """The zip archive in `data`, if it is whole and within the limit. `kind` names what it should be."""
    try:
        archive = zipfile.ZipFile(BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError("it is cut short or damaged" if data[:2] == b"PK" else f"it is not a {kind}") from error
    limits.require(sum(info.file_size for info in archive.infolist()), limits.UNPACKED_BYTES, "bytes when unpacked")
    return archive


def _stored(element: Element, type_: str) -> Stored:
    properties = {prop.get("name", ""): prop for prop in element.iterfind("Properties/Property")}
    extensions = frozenset(extension.get("type", "") for extension in element.iterfind("Extensions/Extension"))
    return Stored(element.get("name", ""), type_, properties, extensions)


def _container_of_all(objects: dict[str, Stored]) -> Stored:
    held = {
        name for stored in objects.values() for prop, (name, *_) in stored.links() if prop in ("Group", "ElementList")
    }
    group = Element("Property")
    group.extend([Element("Link", value=name) for name in objects if name not in held])
    return Stored(A2PLUS, "App::Part", {"Group": group})


def _references(prop: Element) -> Iterator[Reference]:
    for element in prop.iter():
        if element.tag in ("Link", "LinkSub", "XLink"):
            name = element.get("name") or element.get("obj") or element.get("value")
            if name:
                sub = element.get("sub") or next((child.get("value", "") for child in element.iter("Sub")), "")
                yield Reference(name, element.get("file", ""), sub)
