"""Lengths and volumes in the units that the user has chosen in FreeCAD."""

from collections.abc import Sequence

from FreeCAD import Units
from PySide import QtCore

from sketchretrieval.errors import InputError
from sketchretrieval.gui.widgets import tr

TYPICAL = 100.0


def length_unit(millimetres: float = TYPICAL) -> tuple[float, str]:
    """The millimetres in the user's unit for such a length, and its symbol."""
    _, factor, symbol = Units.Quantity(millimetres, Units.Length).getUserPreferred()
    return factor, symbol


def size_text(size: Sequence[float], gap: str = " ", figures: int = 3) -> str:
    factor, symbol = length_unit(max(size))
    return f"{gap}\N{MULTIPLICATION SIGN}{gap}".join(_number(side / factor, figures) for side in size) + f" {symbol}"


def length_text(length: float) -> str:
    """In the user's unit, without its symbol."""
    return _number(length / length_unit()[0], 4)


def volume_text(volume: float) -> str:
    _, factor, symbol = Units.Quantity(volume, Units.Volume).getUserPreferred()
    return f"{_number(volume / factor)} {symbol.replace('^3', '³')}"


def parse_length(text: str) -> float | None:
    """Millimetres from text such as "2 in". A bare number is in the user's unit, and blank text is no length."""
    if not text.strip():
        return None
    try:
        quantity = Units.Quantity(text)
    except ValueError:
        quantity = None
    if quantity is None or quantity.Unit not in (Units.Length, Units.Unit()) or quantity.Value < 0:
        raise InputError(tr("“{text}” is not a length. Try 20, or 2 in.").format(text=text))
    return quantity.Value * (1 if quantity.Unit == Units.Length else length_unit()[0])


def _number(value: float, figures: int = 3) -> str:
    """So many figures, or all that stand before the point."""
    rounded = round(value) if value >= 10 ** (figures - 1) else float(f"{value:.{figures}g}")
    return f"{rounded:.10g}".replace(".", QtCore.QLocale().decimalPoint())
