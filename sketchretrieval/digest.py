"""The fingerprint by which a file's content is recognised, wherever the file lies."""

import hashlib
from pathlib import Path


def file_digest(path: Path) -> str:
    """32 hexadecimal digits that change whenever the file's bytes do."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
