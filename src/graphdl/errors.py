"""The error that users are meant to read."""


class InputError(ValueError):
    """A file, setting or value cannot be used. The message names it and fits on one line."""
