"""Keeps the video within its share of the disk."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from referee.capture.recording.round_video import RoundVideo

RESERVE_BYTES = 200_000_000  # left free, so that the scores can always be written


class _File(NamedTuple):
    """Describes one file of video or sound. Its fields sort into the order of deletion."""

    disputed: bool
    written: float
    path: Path
    size: int


def bytes_used(folder: Path) -> int:
    """Returns the size of all the rounds' video and sound in a folder."""
    return sum(file.size for file in _files_in(folder))


def shrink_to(folder: Path, limit: int) -> int:
    """Deletes segments, oldest first and disputed ones last. Returns the bytes still used."""
    files = sorted(_files_in(folder))
    used = sum(file.size for file in files)
    for file in files:
        if used <= limit:
            break
        with suppress(OSError):  # Windows refuses while a clip is being cut from it
            file.path.unlink()
            used -= file.size
            file.path.parent.rmdir()  # succeeds only with the video's last file
    return used


def has_room(folder: Path, size: int) -> bool:
    """Returns whether `size` more bytes would still leave the disk's reserve free."""
    return shutil.disk_usage(folder).free - size > RESERVE_BYTES


def _files_in(folder: Path) -> list[_File]:
    files = []
    for round_video in map(RoundVideo, folder.glob("*/")):
        kept = round_video.kept()
        for segment in (*round_video.files(), *round_video.sound_files()):
            with suppress(FileNotFoundError):
                stat = segment.path.stat()
                disputed = any(segment.overlaps(*span) for span in kept)
                files.append(_File(disputed, stat.st_mtime, segment.path, stat.st_size))
    return files
