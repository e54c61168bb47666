"""Giving the selected solid a history."""

from collections.abc import Callable

import FreeCADGui

from sketchretrieval.errors import InputError
from sketchretrieval.gui.placing import inserting
from sketchretrieval.gui.resizing.progress import watched
from sketchretrieval.gui.widgets import tr


def make_selection_editable(say: Callable[[str], None]) -> None:
    from sketchretrieval.cad.rebuild.editable import make_editable

    selected = FreeCADGui.Selection.getSelection()
    try:
        inserting.require_no_task()
        if len(selected) != 1:
            raise InputError(tr("Select one solid first."))
        say("")
        with watched(tr("Rebuilding “{name}”…").format(name=selected[0].Label)) as progress:
            inserting.select(make_editable(selected[0], progress, say))
    except InputError as error:
        say(str(error))
