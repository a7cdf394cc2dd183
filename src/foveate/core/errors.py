"""A child who will not look is an outcome. Unusable input or a broken set-up is an exception."""

from os import PathLike


class FoveateError(Exception):
    """A fault that the user can mend. Its message gives the fact, the limit and the remedy."""


class InputError(FoveateError, ValueError):
    """A file, setting or argument that cannot be used."""

    @classmethod
    def at(cls, path: str | PathLike[str], cause: str, *, line: int | None = None) -> "InputError":
        """The error for a fault in a file, with its 1-based line where that is known."""
        return cls(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")


class SetupError(FoveateError):
    """A device, extra or disk that is absent or has failed."""
