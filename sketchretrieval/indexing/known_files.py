"""Files whose content is in an index already: touched, renamed, copied, or part of a library that has moved."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sketchretrieval.digest import file_digest
from sketchretrieval.errors import InputError
from sketchretrieval.store import copies, files, records
from sketchretrieval.store.content import Content, NewPart
from sketchretrieval.store.database import Store


class KnownFiles:
    """Looks in `stores` for files of these `sizes`; a file of any other size is not even hashed."""

    def __init__(self, stores: Sequence[Store], sizes: Iterable[int], reader: str) -> None:
        self._reader = reader
        self._stores: dict[int, list[Store]] = defaultdict(list)
        wanted = set(sizes)
        for store in stores:
            with suppress(InputError), store.reading() as db:
                for size in files.sizes_among(db, wanted):
                    self._stores[size].append(store)

    def content(self, file: str, path: Path, size: int) -> Content | None:
        if size not in self._stores:
            return None
        try:
            digest = file_digest(path)
        except OSError:
            return None
        for store in self._stores[size]:
            with suppress(InputError):  # Another library's troubles are not this one's.
                if content := self._stored(store, file, path, size, digest):
                    return content
        return None

    def _stored(self, store: Store, file: str, path: Path, size: int, digest: str) -> Content | None:
        with store.reading() as db:
            for twin in files.twins(db, size, digest, self._reader):
                old = PurePosixPath(twin.file)
                if old.suffix.lower() != path.suffix.lower() or (twin.reason and (store.read_only or str(old) != file)):
                    continue
                parts = []
                for shape, key, facts in files.parts_of(db, twin.file):
                    named = replace(facts, label=path.stem) if facts.label == old.stem else facts
                    parts.append(NewPart(named, key, copies.fingerprint(db, shape), records.load(db, shape)))
                if all(records.is_whole(part.arrays) for part in parts):
                    return Content(digest, parts, twin.reason)
        return None
