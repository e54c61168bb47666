"""Narrowing a search by words, size and folder."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Filters:
    """Every word must fit the part's label, file name or folders, and every size among them its name or its shape.

    `min_size` and `max_size` bound its longest side, in millimetres. `folder` is relative to the library.
    """

    words: str = ""
    min_size: float | None = None
    max_size: float | None = None
    folder: str = ""

    def __bool__(self) -> bool:
        return bool(self.words.strip() or self.folder) or self.min_size is not None or self.max_size is not None
