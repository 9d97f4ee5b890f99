"""Finds the folders that ship with the package."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def bundled(folder: Literal["models", "web", "demo"]) -> Path:
    """A wheel holds them inside the package; a checkout, beside it."""
    installed = _PACKAGE / "bundled" / folder
    return installed if installed.is_dir() else _PACKAGE.parent / folder
