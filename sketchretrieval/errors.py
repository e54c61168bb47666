"""The one kind of error that is shown to users as it is."""


class InputError(Exception):
    """A file, sketch or request that cannot be used. The message is one line that names the cause."""
