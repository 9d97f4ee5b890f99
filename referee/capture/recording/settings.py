"""Stores, beside the video, what the host chose about recording and what was learned about the cameras."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from referee.errors import BadFile

FORMAT = 1  # of the whole video folder: this file, and the names of the segments


class VideoSettings(BaseModel):
    """Holds whether to record, the disk budget, and which cameras are mirrored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: int = FORMAT
    record: bool = Field(default=True, description="Whether rounds are recorded at all")
    budget_gb: float = Field(default=5.0, gt=0, le=10_000, description="The most disk that video may take")
    mirrored: tuple[str, ...] = Field(default=(), description="The cameras whose picture is flipped back")

    @property
    def budget_bytes(self) -> int:
        """Returns the disk budget in bytes."""
        return round(self.budget_gb * 1e9)


def load_settings(path: Path) -> VideoSettings:
    """Returns the settings in a file, or the defaults if there is no file."""
    try:
        stored = json.loads(path.read_bytes())
        if isinstance(stored, dict) and stored.get("format", FORMAT) > FORMAT:
            raise BadFile(path, "this video was stored by a newer version of the referee; upgrade to use it")
        return VideoSettings.model_validate(stored)
    except (FileNotFoundError, NotADirectoryError):
        return VideoSettings()
    except (ValueError, TypeError, ValidationError):
        # Not quietly reset: that could start recording a group who chose to record nothing.
        raise BadFile(path, "the video settings are damaged; delete this file to start from the defaults") from None
    except OSError as error:
        raise BadFile(path, f"can't be read ({error.strerror})") from None


def save_settings(path: Path, settings: VideoSettings) -> None:
    """Writes the settings, so that the file is replaced whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_suffix(".part")
    part.write_text(settings.model_dump_json(indent=2), encoding="utf-8")
    part.replace(path)
