"""As much of SVG's styling as decides whether a shape shows: attributes, simple CSS rules and inline styles."""

import re
from collections import defaultdict
from collections.abc import Mapping

Style = dict[str, str]

_PROPERTIES = ("display", "visibility", "opacity", "stroke", "stroke-opacity", "fill", "fill-opacity")


class Styles:
    """A style sheet's rules for one tag, class or id. Other selectors are ignored."""

    def __init__(self, sheet: str) -> None:
        self._rules: dict[str, Style] = defaultdict(dict)
        for rule in re.sub(r"(?s)/\*.*?(\*/|$)", "", sheet).split("}"):
            selectors, _, body = rule.partition("{")
            declared = _declarations(body)
            for selector in selectors.split(","):
                self._rules[selector.strip()] |= declared

    def of(self, tag: str, attributes: Mapping[str, str], parent: Style) -> Style:
        own = {name: attributes[name].strip() for name in _PROPERTIES if name in attributes}
        classes = [f".{name}" for name in attributes.get("class", "").split()]
        for selector in ("*", tag, *classes, *(tag + name for name in classes), f"#{attributes.get('id')}"):
            own |= self._rules.get(selector, {})
        own |= _declarations(attributes.get("style", ""))
        if _is_zero(own.get("opacity", "1")):
            own["display"] = "none"
        return parent | {name: value for name, value in own.items() if value != "inherit"}


def is_drawn(style: Style) -> bool:
    return style.get("visibility") not in ("hidden", "collapse") and any(
        style.get(paint, default) not in ("none", "transparent") and not _is_zero(style.get(f"{paint}-opacity", "1"))
        for paint, default in (("stroke", "none"), ("fill", "black"))
    )


def _declarations(text: str) -> Style:
    pairs = (declaration.partition(":") for declaration in text.split(";"))
    return {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs if name.strip() in _PROPERTIES}


def _is_zero(number: str) -> bool:
    return bool(number) and not number.strip("0.%")
