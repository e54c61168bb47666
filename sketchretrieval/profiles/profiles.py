"""Users' profiles: the sketches that each drew and the parts that they chose. One SQLite file a profile."""

import json
import os
import re
import sqlite3
import threading
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, unquote

from sketchretrieval.errors import InputError
from sketchretrieval.search.index import Choice
from sketchretrieval.sketch.sketch import Sketch
from sketchretrieval.store.blobs import DamagedBlob
from sketchretrieval.store.database import PATIENCE, get, is_damage, put
from sketchretrieval.store.home import Home, StrPath

FORMAT = 1
LONGEST_NAME = 50
LARGEST_IMPORT = 256 << 20  # Bytes.


class Profiles:
    """Every method reads the files afresh or checks that they are unchanged, so processes can share profiles."""

    def __init__(self, home: Home | StrPath | None = None) -> None:
        self.folder = Home.of(home).config / "profiles"
        self.notices: list[str] = []
        self._histories: dict[str, tuple[tuple[str, int], tuple[Choice, ...]]] = {}
        self._lock = threading.Lock()

    def names(self) -> list[str]:
        return sorted(unquote(path.stem.removeprefix("user-")) for path in self.folder.glob("user-*.sqlite"))

    def create(self, name: str) -> None:
        self.add(name)

    def history(self, name: str) -> tuple[Choice, ...]:
        """Oldest first; the same tuple for as long as the profile is unchanged."""
        with self._lock:
            with suppress(_SetAside), self._open(name) as db:
                state = get(db, "epoch"), db.execute("SELECT coalesce(max(number), 0) FROM choices").fetchone()[0]
                (epoch, last), known = self._histories.get(name, (("", 0), ()))
                if state != (epoch, last):
                    if epoch != state[0] or last > state[1]:
                        last, known = 0, ()
                    rows = db.execute("SELECT choice FROM choices WHERE number > ? ORDER BY number", (last,))
                    known = (*known, *(_stored_choice(text) for (text,) in rows))
                    self._histories[name] = state, known
                return known
            return ()

    def add(self, name: str, *choices: Choice) -> None:
        """Append to a profile, which is made if it is new. A paused one takes nothing."""
        if not self.paused(name):
            self._write(name, "INSERT INTO choices (choice) VALUES (?)", [(_to_text(choice),) for choice in choices])

    def paused(self, name: str) -> bool:
        with suppress(_SetAside), self._open(name) as db:
            return bool(get(db, "paused"))
        return False

    def set_paused(self, name: str, paused: bool) -> None:
        self._write(name, "INSERT OR REPLACE INTO meta VALUES ('paused', ?)", [(paused,)])

    def reset(self, name: str) -> None:
        """Forget a profile's history."""
        self.history(name)
        with self._open(name, write=True) as db:
            db.execute("DELETE FROM choices")
            put(db, "epoch", uuid.uuid4().hex)

    def export(self, name: str, path: StrPath) -> None:
        """Write a profile as JSON."""
        choices = [json.loads(_to_text(choice)) for choice in self.history(name)]
        draft = Path(f"{os.fspath(path)}.{os.getpid()}.tmp")
        try:
            with open(draft, "w", encoding="utf-8") as file:
                json.dump({"sketchretrieval profile": FORMAT, "name": name, "choices": choices}, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise InputError(f"{path} cannot be written: {error.strerror}") from error

    def import_(self, path: StrPath, name: str | None = None) -> str:
        """Add an exported profile's new choices to the profile of its name, or of `name`. Returns that name."""
        try:
            if os.path.getsize(path) > LARGEST_IMPORT:
                raise InputError(f"{path} is larger than the {LARGEST_IMPORT >> 20} MB that a profile may have.")
            exported = json.loads(Path(path).read_bytes())
            if exported["sketchretrieval profile"] > FORMAT:
                raise InputError(f"{path} is from a newer Sketch Retrieval; please upgrade.")
            name = name or str(exported["name"])
            texts = [_to_text(_choice(fields)) for fields in exported["choices"]]
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}") from error
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise InputError(f"{path} is not an exported profile.") from error
        known = {_to_text(choice) for choice in self.history(name)}
        self._write(name, "INSERT INTO choices (choice) VALUES (?)", [(text,) for text in texts if text not in known])
        return name

    def _write(self, name: str, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        for _ in range(2):  # The second time, a damaged file has been set aside.
            with suppress(_SetAside), self._open(name, write=True) as db:
                db.executemany(statement, rows)
                return

    def _path(self, name: str) -> Path:
        name = unicodedata.normalize("NFC", name)
        if not name.strip() or len(name) > LONGEST_NAME or not name.replace("\u3000", " ").isprintable():
            raise InputError(f"A profile's name has from 1 to {LONGEST_NAME} printable characters.")
        escaped = re.sub(r'[%/\\:*?"<>|]', lambda found: quote(found[0], safe=""), name)
        return self.folder / f"user-{escaped}.sqlite"

    @contextmanager
    def _open(self, name: str, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk before this returns. A profile that does not exist reads as an empty one."""
        path = self._path(name)
        try:
            if write:
                self.folder.mkdir(parents=True, exist_ok=True)
            with closing(
                sqlite3.connect(path if write or path.exists() else ":memory:", PATIENCE, isolation_level=None)
            ) as db:
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise InputError(f"The profile {name} is from a newer Sketch Retrieval; please upgrade.")
                if version == 0:
                    place = "main" if write else "temp"
                    db.execute(f"CREATE TABLE {place}.meta (name TEXT PRIMARY KEY, value)")
                    db.execute(f"CREATE TABLE {place}.choices (number INTEGER PRIMARY KEY, choice TEXT)")
                    db.execute(f"PRAGMA {place}.user_version = {FORMAT}")
                    put(db, "epoch", uuid.uuid4().hex if write else "")
                yield db
                db.execute("COMMIT")
        except (sqlite3.Error, DamagedBlob, OSError) as error:
            if not is_damage(error):
                raise InputError(f"The profile {name} cannot be used: {error}") from error
            aside = path.with_suffix(f".damaged-{uuid.uuid4().hex[:8]}")
            with suppress(FileNotFoundError):
                path.rename(aside)
            self.notices.append(f"The profile {name} was damaged and starts anew. Its file is kept as {aside}.")
            raise _SetAside from error


class _SetAside(Exception):
    pass


def _to_text(choice: Choice) -> str:
    return json.dumps({"sketch": choice.sketch.to_json(), "key": choice.key, "evidence": choice.evidence})


def _choice(fields: dict[str, object]) -> Choice:
    key, evidence = fields["key"], fields["evidence"]
    if not (isinstance(key, str) and isinstance(evidence, dict)):
        raise TypeError("not a choice")
    return Choice(Sketch.from_json(fields["sketch"]), key, evidence)


def _stored_choice(text: str) -> Choice:
    try:
        return _choice(json.loads(text))
    except (ValueError, TypeError, KeyError, InputError) as error:
        raise DamagedBlob("a choice is unreadable") from error
