"""Every part of a library by its name, folder and size, held in memory so that filtering asks no SQL."""

import json
import posixpath
import sqlite3
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property, lru_cache
from math import inf
from pathlib import Path

import numpy as np

from sketchretrieval.search.filters import Filters
from sketchretrieval.search.words.matching import Names, Sizes, synonyms
from sketchretrieval.search.words.terms import Measure, terms
from sketchretrieval.search.words.tokens import searchable
from sketchretrieval.store import catalogue
from sketchretrieval.store.schema import from_key, to_key, to_text

SIZE = "size"  # Names the bounds on the longest side, where a term's text names the term.


class Listing:
    """The rows of the catalogue in the order of their files. `measured` gives the sizes by shape, not by part."""

    def __init__(
        self, db: sqlite3.Connection, unsaved: catalogue.Unsaved, measured: Callable[[], Sizes], own_synonyms: Path
    ) -> None:
        query = "SELECT file, object, shape, longest, words, json_extract(facts, '$.size') FROM visible"
        self._rows = sorted(catalogue.select(db, unsaved, query), key=lambda row: row[:2])
        self._shapes = np.array([row[2] for row in self._rows], np.int64)
        self._longest = np.array([row[3] for row in self._rows], float)
        self._measured, self._own_synonyms = measured, own_synonyms
        self._scores = lru_cache(4)(self._score)  # Asked after every stroke.
        self.passing = lru_cache(4)(self._passing)

    @cached_property
    def sides(self) -> np.ndarray:
        """The box of each row, (n, 3)."""
        return np.array(json.loads(f"[{','.join(row[5] for row in self._rows)}]"), float).reshape(-1, 3)

    def sides_of(self, shapes: np.ndarray) -> np.ndarray:
        known, rows = np.unique(self._shapes, return_index=True)
        return self.sides[rows[np.searchsorted(known, shapes).clip(max=len(known) - 1)]]

    def passes(self, filters: Filters, file: str, name: str) -> bool:
        place = to_key(file), to_text(name)
        at = bisect_left(self._rows, place, key=lambda row: row[:2])
        return at < len(self._rows) and self._rows[at][:2] == place and bool(self._scores(filters)[at])

    def blocking(self, filters: Filters) -> str:
        """What leaves nothing: a term that no part has, or else the first one that empties those before it."""
        each, left = self._each(filters), np.ones(len(self._rows), bool)
        alone = (text for text, scores in each if not scores.any())
        together = (text for text, scores in each if not np.logical_and(left, scores, out=left).any())
        return next(alone, "") or next(together, "")

    def folders(self, parent: str) -> dict[str, int]:
        """The folders directly in `parent`, each with the number of distinct parts under it."""
        start, found = to_key(parent and parent + "/"), dict[bytes, set[int]]()
        for file, _, shape, *_ in self._rows:
            if file.startswith(start) and (end := file.find(b"/", len(start))) > 0:
                found.setdefault(file[:end], set()).add(shape)
        return {from_key(folder): len(shapes) for folder, shapes in found.items()}

    def _passing(self, filters: Filters) -> tuple[np.ndarray, np.ndarray]:
        scores = self._scores(filters)
        rows = np.flatnonzero(scores)
        rows = rows[np.argsort(-scores[rows], kind="stable")]
        rows = np.sort(rows[np.unique(self._shapes[rows], return_index=True)[1]])
        return self._shapes[rows], scores[rows]

    def _score(self, filters: Filters) -> np.ndarray:
        each = [scores for _, scores in self._each(filters)]
        graded = [scores for scores in each if scores.dtype != bool] or [np.ones(len(self._rows))]
        return np.all(each or graded, axis=0) * np.mean(graded, axis=0) / max(1.0, np.max(graded, initial=0))

    def _each(self, filters: Filters) -> list[tuple[str, np.ndarray]]:
        each = []
        if filters.folder:
            start = to_key(filters.folder.strip("/") + "/")
            each.append((filters.folder, np.array([row[0].startswith(start) for row in self._rows], bool)))
        if (filters.min_size, filters.max_size) != (None, None):
            low, high = filters.min_size or 0, inf if filters.max_size is None else filters.max_size
            each.append((SIZE, (low * (1 - 1e-6) <= self._longest) & (self._longest <= high * (1 + 1e-6))))
        if typed := terms(filters.words):
            each += self._names.each(typed, synonyms(self._own_synonyms))
        return each

    @cached_property
    def _names(self) -> Names:
        names, folders, searched = [], [], lru_cache(None)(searchable)
        for file, _, _, _, words, _ in self._rows:
            folder = searched(posixpath.dirname(from_key(file))).removesuffix(" ")
            names.append(words.replace(f" {folder}/", " ", 1) if folder else words)
            folders.append(folder)
        return Names(names, folders, self._sizes)

    def _sizes(self) -> Sizes:
        shape, measure, value = self._measured()
        order = np.argsort(shape, kind="stable")
        starts, ends = (np.searchsorted(shape[order], self._shapes, side) for side in ("left", "right"))
        rows = np.repeat(np.arange(len(starts)), ends - starts)
        taken = order[np.arange(len(rows)) - np.searchsorted(rows, rows) + starts[rows]]
        return Sizes(
            np.concatenate([np.arange(len(starts)).repeat(3), rows]),
            np.concatenate([np.full(3 * len(starts), Measure.SIDE), measure[taken]]).astype(int),
            np.concatenate([self.sides.ravel(), value[taken]]),
        )
