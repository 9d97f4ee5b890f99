"""Reads a recipe: how many steps each model trains for, on what, and what is kept back for measuring."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from referee.errors import BadFile, require_file


class Recipe(BaseModel):
    """Holds the steps for each model, and the artwork and fonts to train on or keep back."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    detector_steps: int = Field(default=10_000, ge=1)
    reader_steps: int = Field(default=10_000, ge=1)
    number_detector_steps: int = Field(default=10_000, ge=1)
    number_reader_steps: int = Field(default=10_000, ge=1)
    hands_steps: int = Field(default=20_000, ge=1)
    counter_steps: int = Field(default=20_000, ge=1)
    drawn_styles: int = Field(default=60, ge=1, le=20_000)
    leave_out: tuple[str, ...] = ()
    fonts: tuple[str, ...] = ()

    def steps(self, model: str) -> int:
        """Returns the number of steps for the model of this name."""
        return int(getattr(self, f"{model}_steps"))


def load_recipe(path: Path) -> Recipe:
    """Returns the recipe in a TOML file."""
    require_file(path)
    try:
        return Recipe(**tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        raise BadFile(path, f"{first['loc'][0]}: {first['msg']}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise BadFile(path, f"not a TOML file ({error})") from None


def find_fonts(names: tuple[str, ...]) -> tuple[Path, ...]:
    """Returns those of the named font files that this machine has. Pillow knows where each system keeps them."""
    from PIL import ImageFont

    found = []
    for name in sorted(names):
        try:
            found.append(Path(str(ImageFont.truetype(name).path)))
        except OSError:
            continue
    return tuple(found)
