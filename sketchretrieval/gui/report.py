"""What the workbench logs, in FreeCAD's report view. The panel's process sends its own records here too."""

import logging

import FreeCAD


class _ReportView(logging.Handler):
    """Shows each warning or error once, since one fault can recur at every stroke."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text = f"Sketch Retrieval: {self.format(record)}\n"
        if record.levelno < logging.WARNING:
            FreeCAD.Console.PrintLog(text)
        elif text not in self._shown:
            self._shown.add(text)
            (FreeCAD.Console.PrintWarning if record.levelno < logging.ERROR else FreeCAD.Console.PrintError)(text)


def install() -> None:
    log = logging.getLogger("sketchretrieval")
    log.addHandler(_ReportView())
    log.setLevel(logging.DEBUG)
    log.propagate = False
