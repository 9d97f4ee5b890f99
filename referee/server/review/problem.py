"""Writes a problem report: a zip of one round's video and table, the referee's findings and the host's rulings.

It is built from the round's own log alone, so no camera address, password or code can get into it. Its pictures
lose what their camera noted, such as where they were taken.
"""

import json
import platform
import shutil
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from referee.capture.recording.clips import MAX_CLIP_S, Clip
from referee.capture.recording.library import VideoLibrary
from referee.capture.sound import Sound
from referee.game.sheet import Sheet
from referee.live.feed_recorder import origin_before
from referee.rules.table import Table
from referee.store.backup import pack_picture
from referee.store.folder import DataFolder
from referee.store.table_file import format_table

CLIP, TABLE, RULED, TAUGHT = "clip.mp4", "table.toml", "ruled.json", "taught"

_AFTER_THE_END_S = 10.0
_IN_MEMORY_BYTES = 32_000_000
_PACKAGES = ("nerts-referee", "av", "numpy", "onnxruntime", "opencv-python-headless", "opencv-python", "flask")


class StandingPlay(BaseModel):
    """Describes a play as it stood after the rulings."""

    t: float
    card: str
    player: str | None
    foul: bool
    voided: bool
    ruled: bool  # a person had a say in it; the others are only the camera's word


class Ruled(BaseModel):
    """Holds what stood once people had had their say. Times are seconds on the round's clock."""

    format: int = 1
    note: str = ""
    clip_starts_s: float | None  # None: there was no video
    sound_starts_s: float | None = None  # None: it has no sound
    call_s: float | None  # where the host put the call
    plays: list[StandingPlay]
    center: dict[str, int]  # of the players whose number a person typed, or accepted from a count of backs
    left: dict[str, int]
    record: list[str]


def write_report(
    target: IO[bytes], sheet: Sheet, videos: VideoLibrary, folder: DataFolder, note: str, *, with_sound: bool = False
) -> None:
    """Writes the zip. Its video is silent, and it has the sound of the call only `with_sound`."""
    clip, sound = _whole_round(sheet, videos), videos.call_sound(sheet.key) if with_sound else None
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(RULED, _ruled(sheet, clip, sound, note).model_dump_json(indent=1))
        archive.writestr("concluded.json", json.dumps(asdict(sheet.log.report), indent=1, default=str))
        archive.writestr("versions.json", json.dumps(_versions(), indent=1))
        archive.writestr(TABLE, format_table(_with_backs_in(archive, sheet.table, folder.root)))
        for file in sorted(folder.taught.rglob("*")):
            if file.is_file():
                pack_picture(archive, file, f"{TAUGHT}/{file.relative_to(folder.taught).as_posix()}")
        for name in sheet.photos:
            pack_picture(archive, folder.photos(sheet.key) / name, f"photos/{name}")
        if sound:
            archive.writestr("call.wav", sound.wav())
        if clip:
            with spool() as video:  # an MP4 is written with seeks, which a zip's member can't take
                clip.write(video)
                video.seek(0)
                with archive.open(zipfile.ZipInfo(CLIP), "w", force_zip64=True) as member:
                    shutil.copyfileobj(video, member)


def spool() -> IO[bytes]:
    """Returns a scratch file that reaches the disk only when it is large."""
    return tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)


def _whole_round(sheet: Sheet, videos: VideoLibrary) -> Clip:
    """Returns the clip from just before the first card to just after the count."""
    report = sheet.log.report
    spreads = report.tally.spreads if report.tally else ()
    times = [*(play.t for play in sheet.plays), *(spread.t for spread in spreads)]
    if not times:  # that nothing was seen is the problem: the latest video shows what was missed
        end = max((span[1] for span in videos.video_of(sheet.key, until=float("inf")).spans()), default=0.0)
        return videos.clip(sheet.key, max(0.0, end - MAX_CLIP_S), end, from_keyframe=True)
    start, end = origin_before(min(times)), max([*times, sheet.call_time or 0.0]) + _AFTER_THE_END_S
    return videos.clip(sheet.key, start, min(end, start + MAX_CLIP_S), from_keyframe=True)


def _with_backs_in(archive: zipfile.ZipFile, table: Table, root: Path) -> Table:
    players = []
    for number, player in enumerate(table.players, 1):
        inside = None
        if player.back and (root / player.back).is_file():
            inside = Path("backs") / f"{number}{player.back.suffix}"
            pack_picture(archive, root / player.back, inside.as_posix())
        players.append(player.model_copy(update={"back": inside}))
    return table.model_copy(update={"players": tuple(players)})


def _ruled(sheet: Sheet, clip: Clip, sound: Sound | None, note: str) -> Ruled:
    plays = [
        StandingPlay(t=p.t, card=p.card, player=p.player, foul=p.verdict == "illegal", voided=p.voided, ruled=p.ruled)
        for p in sheet.plays
    ]
    trusted = ("typed", "counted") if sheet.accepted else ("typed",)
    known = [name for name in sheet.counts if sheet.sources[name] in trusted and name not in sheet.without_center]
    return Ruled(
        note=note,
        clip_starts_s=clip.times[0] if clip else None,
        sound_starts_s=sound.t if sound else None,
        call_s=sheet.said.moved_call,
        plays=plays,
        center={name: sheet.counts[name].center for name in known},
        left={name: hand.cards_left for name, hand in sheet.counts.items() if hand.cards_left is not None},
        record=[f"{line.author} {line.text}" for line in sheet.record if not line.undone],
    )


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "system": platform.platform()}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
