"""The workbench's settings in FreeCAD's parameters, and their page in the Preferences dialog."""

import json
from collections.abc import Callable
from typing import Any, ClassVar

import FreeCAD
from PySide import QtWidgets

from sketchretrieval.gui.widgets import column, tr

GROUP = "User parameter:BaseApp/Preferences/Mod/SketchRetrieval"
DEFAULTS: dict[str, Any] = {
    "FoldFamilies": True,
    "Folders": "[]",
    "InsertMode": "copy",
    "Method": "fused",
    "Profile": "default",
    "UpdateOnSave": True,
    "Workers": 0,
}
_TYPES = {bool: "Bool", int: "Int", str: "String"}


def get(name: str) -> Any:
    return getattr(FreeCAD.ParamGet(GROUP), "Get" + _TYPES[type(DEFAULTS[name])])(name, DEFAULTS[name])


def put(name: str, value: object) -> None:
    getattr(FreeCAD.ParamGet(GROUP), "Set" + _TYPES[type(DEFAULTS[name])])(name, value)


def folders() -> list[str]:
    return json.loads(get("Folders"))


def put_folders(paths: list[str]) -> None:
    put("Folders", json.dumps(paths))
    FreeCAD.saveParameter()  # FreeCAD would write it only on a clean exit.


def insert_modes() -> dict[str, tuple[str, str]]:
    """Each way to insert, with its name and explanation."""
    return {
        "copy": (tr("Insert a copy"), tr("An independent copy with its whole, editable history")),
        "editable": (tr("Insert as editable"), tr("A Body of sketches and features, rebuilt if it has no history")),
        "link": (tr("Insert a link"), tr("A link that follows changes to the source file")),
        "shape": (tr("Insert the shape"), tr("One plain solid, with no history")),
        "body": (tr("Insert as a new Body"), tr("The plain solid as the base feature of a new Body")),
    }


class Page:
    """FreeCAD makes one each time the dialog opens, and calls the two methods by these names."""

    on_save: ClassVar[list[Callable[[], None]]] = []

    def __init__(self, parent: object = None) -> None:
        self.mode = QtWidgets.QComboBox()
        for mode, (name, _) in insert_modes().items():
            self.mode.addItem(name, mode)
        self.workers = QtWidgets.QSpinBox(minimum=0, maximum=256, specialValueText=tr("One for each core"))
        self.fold = QtWidgets.QCheckBox(tr("Show the sizes of one part as one result"))
        self.update = QtWidgets.QCheckBox(tr("Update a document's parts when it is saved"))
        self.form = QtWidgets.QWidget(windowTitle=tr("General"))
        self.form.setLayout(
            column(
                _group(tr("Results"), [self.fold]),
                _group(tr("Inserting"), [tr("Double click and Enter"), self.mode]),
                _group(tr("Indexing"), [tr("Worker processes"), self.workers], [self.update]),
                None,
            )
        )

    def loadSettings(self) -> None:
        self.mode.setCurrentIndex(self.mode.findData(get("InsertMode")))
        self.workers.setValue(get("Workers"))
        self.fold.setChecked(get("FoldFamilies"))
        self.update.setChecked(get("UpdateOnSave"))

    def saveSettings(self) -> None:
        put("InsertMode", self.mode.currentData())
        put("Workers", self.workers.value())
        put("FoldFamilies", self.fold.isChecked())
        put("UpdateOnSave", self.update.isChecked())
        for listener in self.on_save:
            listener()


def _group(title: str, *rows: list[Any]) -> QtWidgets.QGroupBox:
    group = QtWidgets.QGroupBox(title)
    form = QtWidgets.QFormLayout(group)
    for cells in rows:
        form.addRow(*cells)
    return group
