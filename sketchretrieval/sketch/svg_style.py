"""As much of SVG's styling as decides what shows: attributes, a style sheet's rules and inline styles."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from PIL import ImageColor

from sketchretrieval.sketch.lines import Colour

Style = dict[str, str]
Element = Any  # lxml has no public name for the type.

_OWN = ("display", "transform", "transform-origin", "clip-path", "opacity")  # Children do not inherit these.
_PROPERTIES = {*_OWN, "visibility", "color", "fill", "fill-opacity", "fill-rule"}
_PROPERTIES |= {"stroke", "stroke-opacity", "stroke-width", "stroke-dasharray"}
_SIMPLE = re.compile(r"[.#]?[\w-]+|\*")
_SOME_COLOUR = (128, 128, 128)


class Styles:
    """The rules that select by tags, classes and ids, of an element and of those around it."""

    def __init__(self, sheet: str) -> None:
        self._rules: dict[str, list[tuple[tuple[int, ...], list[set[str]], Style]]] = defaultdict(list)
        for number, rule in enumerate(re.sub(r"(?s)/\*.*?(\*/|$)", "", sheet).split("}")):
            selectors, _, body = rule.partition("{")
            for selector in selectors.split(","):
                names = _SIMPLE.findall(selector)
                if names and not _SIMPLE.sub("", selector).strip("> \t\r\n"):
                    weight = selector.count("#"), selector.count("."), sum(n[0] not in ".#*" for n in names), number
                    steps = [set(_SIMPLE.findall(step)) for step in selector.replace(">", " ").split()]
                    self._rules[names[-1]].append((weight, steps, _declarations(body)))

    def of(self, element: Element, parent: Style) -> Style:
        own = {name: value.strip() for name, value in element.items() if name in _PROPERTIES}
        rules = [rule for name in _names(element) for rule in self._rules.get(name, ())]
        for _, steps, declared in sorted(rules, key=lambda rule: rule[0]):
            around = map(_names, element.iterancestors())
            if steps[-1] <= _names(element) and all(any(step <= names for names in around) for step in steps[-2::-1]):
                own |= declared
        own |= _declarations(element.get("style", ""))
        style = {name: value for name, value in parent.items() if name not in _OWN}
        style |= {name: value for name, value in own.items() if value != "inherit"}
        return style | {"opacity": str(_share(parent.get("opacity", "1")) * _share(style.get("opacity", "1")))}


def paint(style: Style, name: str) -> tuple[Colour | None, float]:
    """The colour of the "stroke" or the "fill", or None if there is none to see, and its opacity."""
    text = style.get(name, "black" if name == "fill" else "none").lower()
    text = style.get("color", "black").lower() if text == "currentcolor" else text
    opacity = _share(style["opacity"]) * _share(style.get(f"{name}-opacity", "1"))
    colour: Colour = _SOME_COLOUR
    if text.startswith("rgb") and len(values := re.findall(r"[\d.]+%?", text)) >= 3:  # Pillow takes no fractions.
        colour = tuple(round(255 * _share(value, 255)) for value in values[:3])
        opacity *= _share(values[3]) if values[3:] else 1
    else:
        with suppress(ValueError):
            *channels, alpha = ImageColor.getcolor(text, "RGBA")  # type: ignore[misc]
            colour, opacity = tuple(channels), opacity * alpha / 255
    unseen = text in ("none", "transparent") or style.get("visibility") in ("hidden", "collapse") or opacity < 0.02
    return None if unseen else colour, opacity


def _names(element: Element) -> set[str]:
    classes = (f".{name}" for name in element.get("class", "").split())
    return {"*", element.tag.rpartition("}")[2], f"#{element.get('id')}", *classes}


def _declarations(text: str) -> Style:
    pairs = (declaration.partition(":") for declaration in text.split(";"))
    return {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs if name.strip() in _PROPERTIES}


def _share(text: str, whole: float = 1) -> float:
    with suppress(ValueError):
        return min(1.0, max(0.0, float(text.removesuffix("%")) / (100 if text.endswith("%") else whole)))
    return 1.0
