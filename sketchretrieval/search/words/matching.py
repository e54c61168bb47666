"""How well each part fits what was typed: by its name, a near spelling or a synonym of it, or by its measured sizes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sketchretrieval.search.words.terms import Measure, Term
from sketchretrieval.search.words.tokens import is_number, joined, keys, searchable, tokens

SYNONYMS = Path(__file__).with_name("synonyms.txt")
SAME_SIZE = 0.011  # Millimetres.
IN_FOLDER = 0.8  # What a word counts in a folder's name, against the part's own.
PLURAL, SYNONYM, START, INSIDE, SLIP, MEASURED = 0.97, 0.85, 0.75, 0.55, 0.5, 0.8


class Sizes(NamedTuple):
    """Parallel arrays of everything that is measured on the parts."""

    part: np.ndarray
    measure: np.ndarray
    value: np.ndarray


def synonyms(*files: Path) -> list[list[str]]:
    """The groups of keys that mean one thing, from the shipped table and from those of `files` that exist."""
    texts = [file.read_text("utf-8-sig", "replace") for file in (SYNONYMS, *files) if file.is_file()]
    lines = [re.split(r"[,;\t]", line.partition("#")[0]) for text in texts for line in text.splitlines()]
    return [[joined(*found) for name in line if (found := tokens(searchable(name)))] for line in lines]


class Names:
    """The parts of a library, numbered from 0, by the keys of their own `names` and their `folders`."""

    def __init__(self, names: Sequence[str], folders: Sequence[str], sizes: Callable[[], Sizes]) -> None:
        self._count, self._measure = len(names), sizes
        self._own, self._around = _postings(names), _postings(folders)
        self._words = [key for key in self._own.keys() | self._around.keys() if not is_number(key)]
        self._single = {word for name in {*names, *folders} for word in tokens(name) if not is_number(word)}
        self._brevity = 1 / np.array([1 + len(keys(name)) / 200 for name in names], np.float32)

    def each(self, terms: Sequence[Term], alike: Sequence[Sequence[str]]) -> list[tuple[str, np.ndarray]]:
        """Each term's text and every part's score for it, which is 0 where the term does not hold."""
        scores = [self._term(term, alike) for term in terms]
        for at, (first, second) in enumerate(pairwise(terms)):  # "DIN 912" and "lock nut" are each one name.
            if len(first.keys) == len(second.keys) == 1:
                pair = joined(*first.keys, *second.keys)
                both = 1.1 * self._found([(pair, 1.0), *((key, SYNONYM) for key in _alike(pair, alike))])
                scores[at : at + 2] = np.maximum(scores[at : at + 2], both)
        return [(term.text, score * self._brevity) for term, score in zip(terms, scores, strict=True)]

    def _term(self, term: Term, alike: Sequence[Sequence[str]]) -> np.ndarray:
        named = np.min([self._key(key, alike, exact=bool(term.sizes)) for key in term.keys], axis=0)
        if not term.sizes or (term.by_name_first and self._key(term.keys[0], (), exact=True).any()):
            return named
        measured = self._sized(term.sizes)
        if term.sizes[0][0] == Measure.THREAD:  # A part that is named for another thread is not this one.
            measured *= self._found((key, 1.0) for key in self._words if re.fullmatch(r"m[\d.]+", key)) == 0
        return np.maximum(named, measured) + 0.1 * np.minimum(named, measured)

    def _key(self, key: str, alike: Sequence[Sequence[str]], exact: bool) -> np.ndarray:
        if exact or is_number(key):
            return self._found([(key, 1.0)])
        found = self._found(self._spellings(key, alike))
        if not found.any():
            known = {*self._words, *(name for group in alike for name in group)}
            slips = [other for other in known if _one_slip(key, other)]
            meant = [(one, SLIP * share) for slip in slips for one, share in self._spellings(slip, alike)]
            found = self._found(meant)
        return found

    def _spellings(self, key: str, alike: Sequence[Sequence[str]]) -> list[tuple[str, float]]:
        """The keys that a typed one may mean. A number never means another."""
        if key[-1].isdecimal():  # The letters may be the end of a longer word, as in "steppernema17".
            ends = [other for other in self._words if other.endswith(key)] if key[1].isalpha() else []
            return [(key, 1.0), *((other, INSIDE) for other in ends), *((k, SYNONYM) for k in _alike(key, alike))]
        forms = _forms(key)
        found = [(key, 1.0), *((form, PLURAL) for form in forms)]
        found += [(form, SYNONYM) for one in forms for other in _alike(one, alike) for form in _forms(other)]
        inside = [other for other in self._single if key in other]
        return found + [(other, START if other.startswith(key) else INSIDE) for other in inside]

    def _found(self, meant: Iterable[tuple[str, float]]) -> np.ndarray:
        scores = np.zeros(self._count, np.float32)
        for key, share in meant:
            for postings, weight in ((self._own, share), (self._around, share * IN_FOLDER)):
                if parts := postings.get(key):
                    scores[parts] = np.maximum(scores[parts], weight)
        return scores

    @cached_property
    def _sizes(self) -> Sizes:
        return self._measure()

    def _sized(self, wanted: Sequence[tuple[Measure, float]]) -> np.ndarray:
        """A size that is typed twice must be there twice. The more of a part's box they explain, the better."""
        part, measure, value = self._sizes
        holds, sides = np.ones(self._count, bool), np.zeros(len(value), bool)
        for kind, size in set(wanted):
            near = abs(value - size) <= SAME_SIZE
            holds &= np.bincount(part[near & (measure & kind > 0)], minlength=self._count) >= wanted.count((kind, size))
            sides |= near & (measure == Measure.SIDE)
        return holds * (MEASURED + np.bincount(part[sides], minlength=self._count) / 16)


def _postings(names: Sequence[str]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for part, name in enumerate(names):
        for key in keys(name):
            found[key].append(part)
    return found


def _forms(word: str) -> set[str]:
    """A word in the singular and the plural."""
    stems = {word, re.sub("ies$", "y", word), word.removesuffix("s"), re.sub("(?<=[sxh])es$", "", word)}
    if len(word) < 3:
        return {word}
    return {form for stem in stems for form in (stem, f"{stem}s", f"{stem}es", re.sub("y$", "ies", stem))}


def _alike(key: str, groups: Sequence[Sequence[str]]) -> list[str]:
    return [other for group in groups if key in group for other in group]


def _one_slip(typed: str, meant: str) -> bool:
    """Whether one letter was added, left out, mistyped or swapped with the next. Digits are never slips."""
    if len(typed) < 4 or abs(len(typed) - len(meant)) > 1 or re.findall(r"\d+", typed) != re.findall(r"\d+", meant):
        return False
    at = next((i for i, (a, b) in enumerate(zip(typed, meant, strict=False)) if a != b), min(len(typed), len(meant)))
    a, b = typed[at:], meant[at:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a[1::-1] + a[2:] == b
