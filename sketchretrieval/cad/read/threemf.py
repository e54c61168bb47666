"""The objects on the plate of a 3MF file, without the volumes that only instruct a slicer."""

import re
import zipfile
import zlib
from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import unquote

import numpy as np
from lxml import etree

from sketchretrieval import limits
from sketchretrieval.cad.archive import unzip
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import triangles
from sketchretrieval.parts import Mesh

Element: TypeAlias = Any  # lxml's
Address: TypeAlias = tuple[str, str]  # A model file, and an object's id in it.

_PATH = "{http://schemas.microsoft.com/3dmanufacturing/production/2015/06}path"
_MILLIMETRES = {"micron": 1e-3, "centimeter": 10.0, "inch": 25.4, "foot": 304.8, "meter": 1000.0}
_SETTINGS = ("metadata/model_settings.config", "metadata/slic3r_pe_model.config")  # Bambu's and Orca's; Prusa's.
_MATERIAL = ("normal_part", "ModelPart")
_CURA_AIDS = re.compile(r"(cura:)?(anti_overhang|cutting|infill|support)_mesh")
_MADE_UP = re.compile(r"(object|mesh|model|body|part|geometry|assembly|openscad model|untitled)?[\W_\d]*", re.I)


class Item(NamedTuple):
    """One object of the plate. Its `name` is empty if it has none, or one that a program made up."""

    name: str
    mesh: Mesh


class Package:
    """The members of a 3MF file, each parsed when it is first needed."""

    def __init__(self, data: bytes) -> None:
        self._zip = unzip(data, "3MF file")
        self._members = {_member(name): name for name in self._zip.namelist()}
        self._documents: dict[str, Element] = {}
        self._objects: dict[Address, tuple[Element, Mesh]] = {}
        self._shown: dict[Address, list[tuple[Mesh, np.ndarray]]] = {}
        relations = self._xml("_rels/.rels") if "_rels/.rels" in self._members else ()
        models = (relation.get("Target", "") for relation in relations if relation.get("Type", "").endswith("3dmodel"))
        self._root = _member(next(models, "3D/3dmodel.model"))
        settings = (self._xml(member) for member in _SETTINGS if member in self._members)
        self._settings = {(self._root, obj.get("id")): obj for config in settings for obj in config.iterfind("object")}

    def metadata(self, *names: str) -> str:
        """The first of these entries that the model fills in."""
        texts = (self._xml(self._root).findtext(f"{{*}}metadata[@name='{name}']", "").strip() for name in names)
        return next(filter(None, texts), "")

    def items(self) -> list[Item]:
        """Each distinct object once, however often it stands on the plate."""
        model = self._xml(self._root)
        unit = np.diag([_MILLIMETRES.get(model.get("unit"), 1.0)] * 3 + [1.0])
        found: dict[tuple[object, ...], Item] = {}
        for item in model.iterfind("{*}build/{*}item"):
            address, matrix = _address(item, self._root), unit @ _off_the_plate(_matrix(item))
            shown = self._material(address, 0)
            stretch = np.linalg.det(matrix) > 0, *(matrix.T @ matrix).round(4).flat
            key = *stretch, *((id(mesh), *inner.round(4).flat) for mesh, inner in shown)
            if shown and key not in found:
                mesh = triangles.joined([(mesh, matrix @ inner) for mesh, inner in shown])
                found[key] = Item(self._name(address), mesh)
        if not found and any(member.endswith(".gcode") for member in self._members):
            raise InputError("it holds only G-code and no model; save the slicer's project in its place")
        return list(found.values())

    def _material(self, address: Address, depth: int) -> list[tuple[Mesh, np.ndarray]]:
        """The meshes of an object that get printed, each with its transform."""
        limits.require(depth, limits.NESTING, "components inside one another")
        if address not in self._shown:
            obj, shown = self._object(address), []
            if not _is_aid(obj):
                if len((mesh := self._without_aids(address)).faces):
                    shown.append((mesh, np.eye(4)))
                for component in self._components(address):
                    inner = self._material(_address(component, address[0]), depth + 1)
                    limits.require(len(shown) + len(inner), limits.COMPONENTS, "components")
                    shown += [(mesh, _matrix(component) @ matrix) for mesh, matrix in inner]
            self._shown[address] = shown
        return self._shown[address]

    def _components(self, address: Address) -> Iterator[Element]:
        """Bambu Studio and OrcaSlicer list a kind for each component. Several may share an id, and so a mesh."""
        parts = self._setting(address, "part")
        for component in self._object(address).iterfind("{*}components/{*}component"):
            part = next((part for part in parts if part.get("id") == component.get("objectid")), None)
            if part is not None:
                parts.remove(part)
            if part is None or part.get("subtype", _MATERIAL[0]) in _MATERIAL:
                yield component

    def _without_aids(self, address: Address) -> Mesh:
        """PrusaSlicer keeps all of an object's volumes in one mesh, as ranges of its triangles."""
        mesh = self._objects[address][1]
        kept = np.ones(len(mesh.faces), bool)
        for volume in self._setting(address, "volume"):
            values = {entry.get("key"): entry.get("value") for entry in volume.iterfind("metadata")}
            if values.get("volume_type", _MATERIAL[0]) not in _MATERIAL or values.get("modifier") == "1":
                kept[int(volume.get("firstid", "")) : int(volume.get("lastid", "")) + 1] = False
        return Mesh(mesh.vertices, mesh.faces[kept])

    def _name(self, address: Address) -> str:
        names = [entry.get("value", "") for entry in self._setting(address, "metadata[@key='name']")]
        name = next(iter(names), self._object(address).get("name", ""))
        name = re.sub(r"(?i)\.(stl|obj|3mf|step|stp|amf|ply)$", "", name.strip())
        return "" if _MADE_UP.fullmatch(name) else name

    def _setting(self, address: Address, path: str) -> list[Element]:
        return self._settings[address].findall(path) if address in self._settings else []

    def _object(self, address: Address) -> Element:
        self._xml(address[0])
        if address not in self._objects:
            raise InputError(f"it is damaged: {address[0]} has no object {address[1]}")
        return self._objects[address][0]

    def _xml(self, member: str) -> Element:
        if member not in self._members:
            raise InputError(f"it is damaged, or not a 3MF file: it has no {member}")
        if member not in self._documents:
            try:
                self._documents[member] = self._parse(member)
            except (etree.LxmlError, zipfile.BadZipFile, zlib.error, EOFError, TypeError, OverflowError) as error:
                raise InputError(f"it is damaged: {member} cannot be read") from error
        return self._documents[member]

    def _parse(self, member: str) -> Element:
        """A member's XML. Its meshes go into arrays as they pass, since as elements they take 30 times the room."""
        points, corners = array("d"), array("i")
        with self._zip.open(self._members[member]) as file:
            # Slicers write names into their settings as they are, with any & or < in them.
            tags, recover = ("{*}vertex", "{*}triangle", "{*}object"), member in _SETTINGS
            parser = etree.iterparse(file, tag=tags, resolve_entities=False, recover=recover)
            for _, element in parser:
                if element.tag.endswith("vertex"):
                    points.extend(map(float, map(element.get, "xyz")))
                elif element.tag.endswith("triangle"):
                    corners.extend(map(int, map(element.get, ("v1", "v2", "v3"))))
                else:
                    if corners and not 0 <= min(corners) <= max(corners) < len(points) // 3:
                        raise InputError("it is damaged: its faces name points that it does not have")
                    mesh = Mesh(np.reshape(points, (-1, 3)), np.reshape(corners, (-1, 3)))
                    self._objects[member, element.get("id")] = element, mesh
                    points, corners = array("d"), array("i")
                    continue
                if (done := element.getprevious()) is not None:
                    element.getparent().remove(done)
        return etree.Element("config") if parser.root is None else parser.root


def _is_aid(obj: Element) -> bool:
    """Supports and modifiers, by the format's own types and by Cura's settings."""
    settings = (entry for entry in obj.iter("{*}metadata") if _CURA_AIDS.fullmatch(entry.get("name", "")))
    return obj.get("type") in ("support", "solidsupport", "other") or any(entry.text == "True" for entry in settings)


def _member(path: str) -> str:
    return unquote(path).replace("\\", "/").lstrip("/").lower()


def _address(reference: Element, home: str) -> Address:
    return _member(reference.get(_PATH) or home), reference.get("objectid", "")


def _matrix(reference: Element) -> np.ndarray:
    numbers = np.array((reference.get("transform") or "1 0 0 0 1 0 0 0 1 0 0 0").split(), float)
    return np.vstack([numbers.reshape(4, 3).T, (0, 0, 0, 1)])


def _off_the_plate(matrix: np.ndarray) -> np.ndarray:
    """An item's scale, mirroring and quarter turns. Its place and any other turn only serve to fill the plate."""
    left, scales, right = np.linalg.svd(matrix[:3, :3])
    turn = left @ right
    if not np.allclose(turn, turn.round(), atol=1e-4):
        turn = np.diag([np.sign(np.linalg.det(turn)), 1, 1])
    result = np.eye(4)
    result[:3, :3] = turn.round() @ right.T @ np.diag(scales) @ right
    return result
