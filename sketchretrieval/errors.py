"""The one kind of error that is shown to users as it is."""


class InputError(Exception):
    """A file, sketch or request that cannot be used. The message is one line that names the cause."""

    code = "input"  # The kind of refusal, for callers that act on it.


class MissingPackage(InputError):
    """A feature needs a package that is absent, or that fails to import."""

    code = "missing package"

    def __init__(self, message: str, packages: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.packages = packages  # Their names on PyPI.
