"""Gives each round a folder for its log of sightings and the count's pictures, whether or not video is recorded."""

import shutil
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 500_000_000


class RoundFolders:
    """Keeps the latest rounds' folders. A finished round's scores and plays never depend on its folder."""

    def __init__(self, data_folder: Path) -> None:
        self._root = data_folder / "rounds"

    def open(self, key: str) -> Path:
        """Returns the round's folder, having made room by deleting those that were written to longest ago."""
        folder = self._root / key
        with suppress(OSError):  # the game goes on with a full disk, and says so itself
            others = sorted(((*_last_written_and_bytes(each), each) for each in self._root.glob("*/")), reverse=True)
            kept_bytes = 0
            for _, size, other in others:
                kept_bytes += size
                if kept_bytes > MOST_BYTES and other != folder:
                    self.delete(other.name)
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        return folder

    def has_log(self, key: str) -> bool:
        """Returns whether anything has been kept of the round."""
        with suppress(OSError):
            return any(path.stat().st_size for path in (self._root / key).iterdir())
        return False

    def delete(self, key: str) -> None:
        """Deletes a round's folder."""
        shutil.rmtree(self._root / key, ignore_errors=True)


def _last_written_and_bytes(folder: Path) -> tuple[float, int]:
    stats = [path.stat() for path in (folder, *folder.rglob("*"))]
    return max(stat.st_mtime for stat in stats), sum(stat.st_size for stat in stats)
