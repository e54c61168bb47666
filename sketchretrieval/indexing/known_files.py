"""Files whose content is in an index already: touched, renamed, copied, or part of a library that has moved."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sketchretrieval.digest import file_digest
from sketchretrieval.errors import InputError
from sketchretrieval.indexing.jobs import Content, Piece
from sketchretrieval.store import records
from sketchretrieval.store.catalogue import facts_of
from sketchretrieval.store.database import Store
from sketchretrieval.store.schema import from_key


class KnownFiles:
    """Looks in `stores` for files of these `sizes`; a file of any other size is not even hashed."""

    def __init__(self, stores: Sequence[Store], sizes: Iterable[int], reader: str) -> None:
        self._reader = reader
        self._stores: dict[int, list[Store]] = defaultdict(list)
        wanted = json.dumps(list(set(sizes)))
        for store in stores:
            with suppress(InputError), store.reading() as db:
                query = "SELECT DISTINCT size FROM files WHERE size IN (SELECT value FROM json_each(?))"
                for (size,) in db.execute(query, (wanted,)):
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
            # What an assembly of links holds depends on where it lies, so it is read again; its shapes are still known.
            twins = db.execute(
                "SELECT file, reason FROM files WHERE size = ? AND digest = ? AND reader = ? AND stamp != ''"
                " AND NOT EXISTS (SELECT 1 FROM uses WHERE uses.file = files.file AND target != uses.file)",
                (size, digest, self._reader),
            )
            for key, reason in twins:
                old = PurePosixPath(from_key(key))
                if old.suffix.lower() != path.suffix.lower() or (reason and (store.read_only or str(old) != file)):
                    continue
                pieces = []
                for shape, own, text in db.execute("SELECT shape, key, facts FROM parts WHERE file = ?", (key,)):
                    facts = facts_of(text)
                    label = path.stem if facts.label == old.stem else facts.label
                    record = records.load(db, shape)
                    pieces.append(Piece(replace(facts, label=label), own, records.fingerprint(db, shape), record))
                return Content(digest, pieces, reason)
        return None
