"""Names the real clips, and keeps the sightings that vision logged from each, so that tests need no video.

The clips have no licence, so only these measurements are committed. After a change to vision, clone the repositories
into a folder as OWNER+NAME, and log them again with `MIRRORS=FOLDER python -m tests.watch.clips`.
"""

import lzma
import math
import os
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from referee.capture.frames import Frame
from referee.capture.video import VideoFile
from referee.pipeline import watch_table
from referee.rules.cards import FRENCH
from referee.rules.table import Player, Table
from referee.tracking.log import FILE_NAME

LOGS = Path(__file__).with_name("sightings")


def clone_of(repo):
    """Returns the git folder of a repository's clone under MIRRORS, or None."""
    mirrors = os.environ.get("MIRRORS")
    objects = mirrors and next(Path(mirrors, repo.replace("/", "+")).rglob("objects"), None)
    return objects.parent if objects else None


def blob_of(repo, blob):
    command = ["git", "--git-dir", clone_of(repo), "cat-file", "blob", blob]
    return subprocess.run(command, capture_output=True, check=True).stdout


@dataclass(frozen=True)
class Clip:
    repo: str
    blob: str
    table: Table = field(default_factory=Table)
    hand_held_scale: float | None = None  # with this, the picture is shrunk and made to sway

    def watch(self):
        """Runs vision on the video, and returns the log of its sightings."""
        with TemporaryDirectory() as scratch:
            video = Path(scratch, "clip.mp4")
            video.write_bytes(blob_of(self.repo, self.blob))
            frames = hand_held(VideoFile(video), self.hand_held_scale) if self.hand_held_scale else VideoFile(video)
            watch_table(frames, self.table, FRENCH.cards, Path(scratch))
            return Path(scratch, FILE_NAME).read_bytes()


_ONE_PILE = "Goju-Ryu/DTU-4.semseter-CDIO-gr.3"
_SUECA = Clip("marianaramos37/RVA_card_game", "d4dd4b8c170c6987740d8de1412a56769b6325ca")
_RACERS = Player(name="top", seat=(0.5, 0.0)), Player(name="bottom", seat=(0.5, 1.0))
CLIPS = {
    "pile-deal": Clip("jspotter/comm268", "2be33a0e2c558857b60e07f7d0778f48a5bc0897"),
    "sueca-trick": _SUECA,
    "sueca-center": replace(_SUECA, table=Table(center=((0.3, 0.05), (0.8, 0.05), (0.8, 0.9), (0.3, 0.9)))),
    "sueca-hand-held": replace(_SUECA, hand_held_scale=40 / 95),
    "baccarat-1": Clip("DavidVardzelian/Card_Detection_System", "1f3e965689896dd43449487d9b3e265436942f01"),
    "speed": Clip("Rainnie-oo7/MaskR-CNN_EgoHands", "948f653873952df2b21e309ae6e5f2ee99df60b4", Table(players=_RACERS)),
    "three-aces": Clip(_ONE_PILE, "8b24c08df0f3c17c177d7a0e46f262ed02350910"),
    "queen-then-five": Clip(_ONE_PILE, "bc7b5e650b220333e15322dbbf04ecb08b88dc4b"),
}


def logged(name):
    """Returns the committed log of a clip's sightings."""
    return lzma.decompress((LOGS / f"{name}.jsonl.xz").read_bytes())


def hand_held(frames, scale):
    """Yields the frames shrunk by `scale`, as a swaying camera would take them."""
    for frame in frames:
        small = cv2.resize(frame.rgb(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        (height, width), t = small.shape[:2], frame.t
        sway = cv2.getRotationMatrix2D((width / 2, height / 2), 2.5 * math.sin(0.9 * t), 1 + 0.04 * math.sin(0.6 * t))
        sway[:, 2] += 0.03 * width * np.sin(np.array([1.1, 1.6]) * t) + 0.003 * width * np.sin(np.array([9, 7]) * t)
        yield Frame.from_rgb(cv2.warpAffine(small, sway, (width, height), borderMode=cv2.BORDER_REFLECT), t)


if __name__ == "__main__":
    for name, clip in CLIPS.items():
        if not clone_of(clip.repo):
            raise SystemExit(f"needs a clone of {clip.repo} under MIRRORS")
        (LOGS / f"{name}.jsonl.xz").write_bytes(lzma.compress(clip.watch()))
