"""Gives each seed a whole round, from the first card to the last spread, and renders it once for the benchmark."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random

import numpy as np

from referee.lab.simulator.cast import draw_cast
from referee.lab.simulator.filming.render import film
from referee.lab.simulator.folder import save_table, save_truth, save_video, writing_to
from referee.lab.simulator.play import write_script
from referee.lab.simulator.settings import CameraSettings, Ending, Mount, RoundSettings
from referee.lab.training.art.ornament import inked
from referee.lab.training.art.shapes import panel
from referee.rules.games import GameKey

FITTING_SEEDS, HELD_OUT_SEEDS = range(100, 114), range(640, 660)
# These repeat at different lengths, so that any twenty seeds in a row hold every value in varied company.
_PLAYERS = (4, 3, 5, 2, 4, 6, 3, 4, 2, 8, 4, 3, 5, 2, 4, 7, 3, 4, 6, 5)
_GAMES: tuple[GameKey, ...] = ("nerts", "nerts", "nerts", "nerts", "nerts", "dutch_blitz", "ligretto", "nerts", "nerts")
_ENDINGS: tuple[Ending, ...] = ("sorted", "gathered", "sorted", "mixed", "sorted", "in_place", "sorted")
_TEAMS_EVERY, _FAST_CAMERA_EVERY = 8, 11
_LONGEST_PLAY_S, _LEAST_CENTER_CARDS = 80, {"nerts": 20, "dutch_blitz": 14, "ligretto": 14}  # the second, for a player
_BORDER_PX, _CRF = 14, 22


def whole_round(seed: int) -> tuple[RoundSettings, CameraSettings]:
    """Returns the settings of a round that is played to the call and shows its backs, and the camera that films it.

    Deals are tried until one is neither stuck nor over after a few cards. The referee has no part in that choice.
    """
    rng, players, game = Random(seed), _PLAYERS[seed % len(_PLAYERS)], _GAMES[seed % len(_GAMES)]
    tilt = rng.choice((0, rng.uniform(4, 14), rng.uniform(14, 25))) * (0.5 if players > 6 else 1)
    settings = RoundSettings(
        players=players,
        seconds=_LONGEST_PLAY_S,
        ending=_ENDINGS[seed % len(_ENDINGS)],
        show_nerts_piles=True,
        game=game,
        mount=Mount(tilt, rng.choice((0, 180)) + rng.uniform(-3, 3), shake=0.04 * (rng.random() < 0.15)),
        teams=players <= 4 and seed % _TEAMS_EVERY in (3, 7),
        drinks=rng.randint(0, 3),
        glare=rng.choice((0, rng.uniform(0.35, 0.65))),
    )
    for deal in count():
        settings = replace(settings, seed=1000 * seed + deal)
        truth = write_script(replace(settings, ending="none", show_nerts_piles=False)).truth
        if truth["caller"] and len(truth["plays"]) >= _LEAST_CENTER_CARDS[game] * min(players, 5):
            break
    return settings, CameraSettings(fps=30 if seed % _FAST_CAMERA_EVERY == 3 else 15)


def rendered_round(seed: int, cache: Path) -> Path:
    """Returns the folder in `cache` that holds a seed's whole round, and renders it first if it is not all there."""
    folder = cache / str(seed)
    if not (folder / "truth.json").exists():
        settings, camera = whole_round(seed)
        script = write_script(settings)
        cast = draw_cast(seed, settings.players, settings.game, one_skin=seed % 2 == 0)
        for index, actor in enumerate(cast.actors):  # half of the drawn backs have no border, but few real ones lack it
            if (seed + index) % 3:
                actor.back[:] = inked(actor.back, ~panel(_BORDER_PX, 4), np.full(3, 248))
        with writing_to(folder):
            save_table(folder, settings, script, cast)
            save_video(folder / "round.mp4", film(script, cast, camera), camera, _CRF, preset="ultrafast")
            save_truth(folder, script)
    return folder
