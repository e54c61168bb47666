"""What was typed into the search box, as terms that must all hold."""

import re
from enum import IntFlag
from itertools import pairwise
from typing import NamedTuple

from sketchretrieval.errors import InputError
from sketchretrieval.search.words.tokens import is_number, joined, number, searchable, tokens

LONGEST = 500  # Characters.


class Measure(IntFlag):
    """What a number measures on a part."""

    SIDE = 1  # Of its box.
    INNER = 2  # A diameter.
    OUTER = 4
    LENGTH = 8  # Of a shank, or across flats.
    HOLES = 16  # Their number.
    THREAD = 32  # A screw's shank, or another part's bore.
    DIAMETER = INNER | OUTER
    ANY = SIDE | DIAMETER | LENGTH


class Term(NamedTuple):
    """It holds for a part whose name has all the `keys`, or whose shape has all the `sizes`."""

    text: str
    keys: tuple[str, ...] = ()
    sizes: tuple[tuple[Measure, float], ...] = ()
    by_name_first: bool = False  # The sizes count only where no name has the keys: 608 is a bearing, not a length.


_UNITS = {"mm": 1.0, "cm": 10.0, "inches": 25.4, "inch": 25.4, "in": 25.4, '"': 25.4, "''": 25.4, "\u201d": 25.4}
_UNITS["\u2032\u2032"] = 25.4
_MEASURES = {
    **dict.fromkeys(("bore", "hole", "id", "inner"), Measure.INNER),
    **dict.fromkeys(("shank", "od", "outer"), Measure.OUTER),
    **dict.fromkeys(("diameter", "diam", "dia", "\u00f8", "\u2300", "\u2205", "\u03c6"), Measure.DIAMETER),
    **dict.fromkeys(("length", "long", "width", "wide", "height", "high"), Measure.SIDE | Measure.LENGTH),
    **dict.fromkeys(("thickness", "thick"), Measure.SIDE),
}
_NUMBER = r"(?:(?:\d+[ -])?\d+[/\u2044][1-9]\d*|\d+(?:[.,]\d+)?|[.,]\d+)"  # Reads a number in one way only.
_UNIT = rf"(?:{'|'.join(_UNITS)})(?![a-wyz])"
_SIZE = rf"{_NUMBER}(?:\s*{_UNIT})?"
_MEASURE = rf"(?:{'|'.join(_MEASURES)})"
_BY = r"\s*[x\u00d7*]\s*"
_TERM = re.compile(
    rf"(?<![\w.])(?:(?P<holes>\d+)[ -]?holes"
    rf"|m\s?(?P<thread>\d+(?:[.,]\d+)?)(?:(?:{_BY}|-)(?P<length>\d+(?:[.,]\d+)?)(?:\s?mm)?)?"
    rf"|(?P<before>{_MEASURE})[\s=:]*(?P<named>{_SIZE}(?:{_BY}{_SIZE})*)"
    rf"|(?P<sizes>{_SIZE}(?:{_BY}{_SIZE})*)(?:\s*(?P<after>{_MEASURE})(?![\s=:]*\d))?"
    rf")(?![\w/]|[.,]\d)|\S+"
)


def terms(text: str) -> list[Term]:
    if len(text) > LONGEST:
        raise InputError(f"The search text has {len(text):,} characters; the limit is {LONGEST}.")
    return [term for found in _TERM.finditer(searchable(text.replace("\u00bd", " 1/2"))) for term in _terms(found)]


def _terms(found: re.Match[str]) -> list[Term]:
    text, named = found[0], tokens(found[0])
    if found["holes"]:
        count = float(found["holes"])
        return [Term(text, (joined(number(count), "holes"),), ((Measure.HOLES, count),))]
    if found["thread"]:
        sizes = [(Measure.THREAD, float(named[1])), *((Measure.LENGTH, float(n)) for n in named[2:3])]
        return [Term(text, (joined(*named[:2]), *named[2:3]), tuple(sizes), by_name_first=True)]
    if listed := found["named"] or found["sizes"]:
        first = _MEASURES.get(found["before"] or found["after"], Measure.ANY)
        each = re.findall(_SIZE, listed)
        unit = _unit(each[-1]) or 1.0
        values = [_value(size) * (_unit(size) or unit) for size in each]
        sizes = list(zip([first, *[Measure.ANY] * len(each)], values, strict=False))
        numbers = [token for token in named if is_number(token)]
        if first != Measure.ANY:
            keys = [joined(*named[:2])]
        elif len(numbers) > 1:
            keys = [joined(*pair) for pair in pairwise(numbers)]
        else:
            keys = [joined(*named)]
        return [Term(text, tuple(keys), tuple(sizes), by_name_first=len(named) == 1)]
    # Within one typed word, a number belongs to the letters before it: "gt2" is not any GT with a 2 in its name.
    glued = [joined(*named[max(at - 1, 0) : at + 1]) if is_number(token) else token for at, token in enumerate(named)]
    kept = [key for key, after in zip(glued, [*named[1:], "-"], strict=False) if is_number(key) or not is_number(after)]
    return [Term(text, (key,)) for key in dict.fromkeys([*kept, *(key for key in glued if key[-1].isdecimal())])]


def _unit(size: str) -> float | None:
    """A fraction is in inches unless it says otherwise."""
    unit = re.search(_UNIT, size)
    return _UNITS[unit[0]] if unit else 25.4 if re.search("[/\u2044]", size) else None


def _value(size: str) -> float:
    *wholes, last = (float(text.replace(",", ".")) for text in re.findall(r"\d*[.,]?\d+", size))
    return sum(wholes[:-1]) + wholes[-1] / last if wholes else last
