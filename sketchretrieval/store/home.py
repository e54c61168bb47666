"""Where profiles and indexes are kept."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from sketchretrieval.cad.paths import config_dir, data_dir

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Home:
    """`config` holds the user's own data, and `data` what can be rebuilt."""

    config: Path
    data: Path

    @classmethod
    def of(cls, home: "Home | StrPath | None") -> "Home":
        """FreeCAD's folders for None, and two folders under it for a path."""
        if home is None:
            return cls(config_dir(), data_dir())
        if isinstance(home, Home):
            return home
        folder = Path(home).expanduser().absolute()
        return cls(folder / "config", folder / "data")

    @property
    def libraries(self) -> Path:
        return self.data / "libraries"

    def vocabulary_of(self, store: Path) -> Path:
        return self.config / "vocabularies" / store.name

    def owner_mark(self, store: Path) -> Path:
        """A file that says that the export in this library is the user's own."""
        return self.config / "exported" / store.name

    def store_of(self, library: Path) -> Path:
        """The folder for the index of the library at this resolved path."""
        return self.libraries / hashlib.sha256(os.fsencode(os.path.normcase(library))).hexdigest()[:16]
