"""Defines the errors that a person can act on. Each is shown as one line, never as a traceback."""

from pathlib import Path


class RefereeError(Exception):
    """Reports a problem with the input or the machine, in a message for the user."""


class BadFile(RefereeError):
    """Reports a file that can't be used, with its path and the cause."""

    def __init__(self, path: Path | str, cause: str) -> None:
        self.cause = " ".join(cause.split())
        super().__init__(f"{path}: {self.cause}")


def require_file(path: Path) -> int:
    """Returns the size of a file that exists, can be read and is not empty."""
    try:
        if path.is_dir():
            raise BadFile(path, "this is a folder, not a file")
        with path.open("rb") as file:
            size = file.seek(0, 2)
    except (FileNotFoundError, ValueError):  # the second is for a null character in the name
        raise BadFile(path, "no such file") from None
    except OSError as error:
        raise BadFile(path, f"can't be read ({error.strerror})") from None
    if size == 0:
        raise BadFile(path, "the file is empty")
    return size
