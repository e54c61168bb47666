"""Names and typed text, cut into words and numbers in one way."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

_TOKEN = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d_]+|[^\w\s.,/\\()\"'-]+")


def searchable(*names: str) -> str:
    """Names without case, accents or width, so that they are found however they are typed."""
    plain = unicodedata.normalize("NFKD", " ".join(names).encode(errors="backslashreplace").decode()).casefold()
    plain = unicodedata.normalize("NFC", re.sub(r"[\u0300-\u036f]", "", plain))
    return plain.replace("_", " ").replace("\0", " ") + " "


def is_number(token: str) -> bool:
    return token[0].isdecimal()


def number(value: float) -> str:
    """The one spelling of a number, so that 8, 08 and 8.0 are one token."""
    return f"{value:.15g}"


@lru_cache(1 << 17)
def tokens(text: str) -> tuple[str, ...]:
    """The words, numbers and signs of `searchable` text. The x between two numbers only parts them."""
    found = _TOKEN.findall(re.sub(r"(?<=\d)\s*[x\u00d7*]\s*(?=\d)", " ", text))
    return tuple(number(float(token.replace(",", "."))) if is_number(token) else token for token in found)


def joined(*run: str) -> str:
    """The key of neighbouring tokens: "hex nut" is "hexnut", and "M 3" is "m3"."""
    return re.sub(r"(?<=\D) | (?=\D)", "", " ".join(run))


@lru_cache(1 << 17)
def keys(text: str) -> frozenset[str]:
    """What a name can be found by: each token, and each pair of neighbours."""
    found = tokens(text)
    return frozenset((*found, *(joined(*pair) for pair in pairwise(found))))
