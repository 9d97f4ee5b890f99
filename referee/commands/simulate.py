"""Defines `referee simulate`, which renders a round that bots play."""

from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from referee.commands.terminal import note, progress_bar
from referee.lab.simulator import settings as simulated
from referee.lab.simulator.settings import MAX_PLAYERS, MAX_TILT_DEG, MIN_PLAYERS, Ending
from referee.rules.games import GAMES, GameKey

if TYPE_CHECKING:
    from referee.capture.frames import Frame


EndingName = Literal["none", "in-place", "gathered", "sorted", "mixed", "swept"]
_EARLIER_ENDINGS: tuple[Ending, ...] = ("in_place", "swept", "sorted")  # in turn, when there are several rounds
_SHAKE, _DRIFT, _BANDS, _FADE_S, _GLARE = 0.08, 0.5, 0.25, 1.5, 0.55
_SLOW_MOTION_FPS = 120


def simulate(
    folder: Annotated[Path, typer.Argument(help="Where to write round.mp4, table.toml, backs/ and truth.json.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same round.")] = 0,
    art_seed: Annotated[int | None, typer.Option(min=0, help="Draw the decks and table from another seed.")] = None,
    players: Annotated[int, typer.Option(min=MIN_PLAYERS, max=MAX_PLAYERS)] = 4,
    seconds: Annotated[float, typer.Option(min=1, max=1200, help="Play stops here if nobody has called.")] = 90,
    ending: Annotated[EndingName, typer.Option(help="How the backs are shown after the call.")] = "in-place",
    nerts_piles: Annotated[bool, typer.Option("--nerts-piles", help="Spread the Nerts piles at the end too.")] = False,
    jokers: Annotated[bool, typer.Option("--jokers", help="Play with two jokers a deck.")] = False,
    game: Annotated[GameKey, typer.Option()] = "nerts",
    card_width: Annotated[float | None, typer.Option(min=40, max=100, help="In pixels, at 1080p.")] = None,
    teams: Annotated[bool, typer.Option("--teams", help="Two people share each deck.")] = False,
    people: Annotated[bool, typer.Option("--people", help="Has no effect: people are always drawn.")] = False,
    one_skin: Annotated[bool, typer.Option("--one-skin", help="Everyone's hands look alike.")] = False,
    deal: Annotated[bool, typer.Option("--deal", help="Begin before the deal.")] = False,
    rounds: Annotated[int, typer.Option(min=1, max=20, help="More than one makes evening.mp4.")] = 1,
    center: Annotated[bool, typer.Option(help="Draw the center in the table file.")] = True,
    tilt: Annotated[float, typer.Option(min=0, max=MAX_TILT_DEG, help="Degrees from straight down.")] = 0,
    bearing: Annotated[float, typer.Option(min=-360, max=360, help="The camera's side: 0 South, 90 West.")] = 0,
    shake: Annotated[bool, typer.Option("--shake", help="The camera shakes at every slap.")] = False,
    drift: Annotated[bool, typer.Option("--drift", help="The camera drifts to and fro.")] = False,
    bands: Annotated[bool, typer.Option("--bands", help="A cheap lamp's rolling bands.")] = False,
    fade: Annotated[bool, typer.Option("--fade", help="Fade in from black.")] = False,
    glare: Annotated[bool, typer.Option("--glare", help="A lamp's reflection whitens part of the center.")] = False,
    drinks: Annotated[int, typer.Option(min=0, max=8, help="How many glasses stand on the table.")] = 0,
    black_table: Annotated[bool, typer.Option("--black-table", help="Play on a black table.")] = False,
    first_hand: Annotated[bool, typer.Option("--first-hand", help="A hand lies in the first frame.")] = False,
    height: Annotated[int, typer.Option(min=360, max=2160, help="Of the picture, in pixels.")] = 1080,
    fps: Annotated[float, typer.Option(min=5, max=60, help="Frames a second.")] = 30,
    dim: Annotated[bool, typer.Option("--dim", help="Dim light, with noise and motion blur.")] = False,
    hdr: Annotated[bool, typer.Option("--hdr", help="Save HDR, as an iPhone does.")] = False,
    slow_motion: Annotated[
        bool, typer.Option("--slow-motion", help="Film 120 frames a second, and save them stretched.")
    ] = False,
    steady: Annotated[bool, typer.Option("--steady", help="No bumped camera, lamp or head over the table.")] = False,
    crf: Annotated[int, typer.Option(min=10, max=40, help="H.264 quality; lower is better and larger.")] = 23,
    truth: Annotated[bool, typer.Option(help="Write what really happened beside the video.")] = True,
) -> None:
    """Render a round played by bots, with fouls and races, as a camera would see it."""
    from referee.lab.simulator.cast import draw_cast
    from referee.lab.simulator.filming.phone_video import save_phone_video
    from referee.lab.simulator.filming.render import film
    from referee.lab.simulator.folder import save_table, save_truth, save_video, writing_to
    from referee.lab.simulator.play import write_script

    settings = simulated.RoundSettings(
        seed,
        players,
        seconds,
        ending=cast("Ending", ending.replace("-", "_")),
        show_nerts_piles=nerts_piles,
        jokers=jokers,
        card_width=card_width,
        mishaps=simulated.Mishaps(head=0, bump=0, lamp=0) if steady else simulated.Mishaps(),
        game=game,
        mount=simulated.Mount(tilt, bearing, _SHAKE * shake, _DRIFT * drift),
        teams=teams,
        drinks=drinks,
        glare=_GLARE * glare,
        deal=deal,
        hand_at_start=first_hand,
        center_drawn=center,
        earlier_endings=tuple(islice(cycle(_EARLIER_ENDINGS), rounds - 1)),
    )
    if jokers and not GAMES[game].has_jokers:
        raise typer.BadParameter(f"{GAMES[game].title} has no jokers", param_hint="--jokers")
    fps = _SLOW_MOTION_FPS if slow_motion else fps
    camera = simulated.CameraSettings(height // 2 * 2, fps, dim, _BANDS * bands, _FADE_S * fade)
    script = write_script(settings)
    artwork = draw_cast(seed if art_seed is None else art_seed, players, game, one_skin, black_table)

    def frames() -> Iterator["Frame"]:
        with progress_bar("Rendering") as show:
            for frame in film(script, artwork, camera):
                show(frame.t / script.duration, f"{frame.t:.0f} s")
                yield frame

    with writing_to(folder):
        save_table(folder, settings, script, artwork)
        video = folder / ("round.mp4" if rounds == 1 else "evening.mp4")
        if hdr or slow_motion:
            save_phone_video(video, frames(), camera, crf, hdr=hdr, slow_motion=slow_motion)
        else:
            save_video(video, frames(), camera, crf)
        if truth:
            save_truth(folder, script)
    truths = script.truth.get("rounds", [script.truth])
    plays, fouls = (sum(len(each[key]) for each in truths) for key in ("plays", "fouls"))
    note(f"{folder}: {script.duration:.0f} s, {plays} plays, {fouls} fouls")
