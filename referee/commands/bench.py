"""Defines `referee bench`, which measures speed, memory and accuracy."""

import json
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from referee.commands.terminal import note, print_rows
from referee.errors import RefereeError, require_file
from referee.resources import bundled

Figures = dict[str, str]


class Part(StrEnum):
    """Names the things that can be measured."""

    speed = "speed"
    live = "live"
    browser = "browser"
    phones = "phones"
    follow = "follow"
    half_core = "half-core"
    rounds = "rounds"
    fit = "fit"
    scores = "scores"
    sound = "sound"
    counts = "counts"
    count_speed = "count-speed"
    cascades = "cascades"
    photos = "photos"
    styles = "styles"
    no_cards = "no-cards"
    teaching = "teaching"
    problems = "problems"


def bench(
    parts: Annotated[
        list[Part] | None, typer.Argument(help="What to measure. By default: speed, live and count-speed.")
    ] = None,
    video: Annotated[Path | None, typer.Option(help="The clip to time. By default, the demo.")] = None,
    table: Annotated[Path | None, typer.Option(help="That clip's table file. By default, the one beside it.")] = None,
    swiped: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="When the clip's last spread is laid out, for live.")
    ] = None,
    photos: Annotated[Path | None, typer.Option(help="Labelled real photos, for photos and cascades.")] = None,
    art: Annotated[Path | None, typer.Option(help="An artwork folder, for counts, no-cards and teaching.")] = None,
    recipe: Annotated[
        Path | None, typer.Option(help="The recipe that says what of --art was never trained on.")
    ] = None,
    reports: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder of problem reports, to score against their rulings.")
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(min=1, help="How many to simulate. By default 20, or 100 for counts.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="The first round to simulate. By default 640, or 9400 for counts.")
    ] = None,
    cache: Annotated[
        Path, typer.Option(metavar="DIR", help="Where whole rounds are kept, so that each is rendered only once.")
    ] = Path("runs", "rounds"),
    folders: Annotated[
        list[Path] | None,
        typer.Option("--round", metavar="DIR", help="A round's folder to score, in place of the simulated ones."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Measure speed, memory and accuracy. Timings mean little unless the machine is otherwise idle."""
    from referee.lab.bench import counts, faces, fit, problems, scores, sound, teaching
    from referee.lab.bench import photos as real_photos
    from referee.lab.bench import rounds as followed
    from referee.lab.bench.timing import browser, following, live, phones, speed
    from referee.lab.simulator.whole_rounds import FITTING_SEEDS, HELD_OUT_SEEDS, rendered_round
    from referee.lab.training.art.folder import Artwork
    from referee.lab.training.recipe import load_recipe

    chosen = parts or ([Part.problems] if reports else [Part.speed, Part.live, Part.count_speed])
    if reports is None and Part.problems in chosen:
        raise RefereeError("scoring problem reports needs --reports DIR")
    if (table and not video) or (art is None) != (recipe is None):
        raise RefereeError("--table goes with --video, and --art with --recipe")
    if photos is None and {Part.photos, Part.cascades} & set(chosen):
        raise RefereeError("measuring photos or cascades needs --photos")
    video = video or bundled("demo") / "round.mp4"
    clip = (video, table or video.parent / "table.toml")
    for file in clip:
        require_file(file)
    artwork, left_out = Artwork(art) if art else None, load_recipe(recipe).leave_out if recipe else ()

    def seeds_or(first: int, count: int) -> range:
        first = first if seed is None else seed
        return range(first, first + (rounds or count))

    def whole_rounds(seeds: range = HELD_OUT_SEEDS) -> list[Path]:
        return folders or [rendered_round(each, cache) for each in seeds_or(seeds.start, len(seeds))]

    def logged_rounds(seeds: range) -> list[Path]:
        return folders or list(map(followed.with_sightings, whole_rounds(seeds)))

    def count_figures() -> Figures:
        unseen, seeds = counts.UnseenArt(artwork, left_out), seeds_or(counts.FIRST_SEED, 100)
        return {
            f"{name}, {what}": text
            for name, manner in counts.MANNERS.items()
            for what, text in counts.count_figures(unseen, seeds, manner).items()
        }

    measures: dict[Part, Callable[[], Figures]] = {
        Part.speed: lambda: speed.speed_figures(*clip),
        Part.live: lambda: live.live_figures(*clip, swiped),
        Part.browser: lambda: browser.browser_figures(*clip),
        Part.phones: lambda: phones.phone_figures(*clip),
        Part.follow: lambda: following.following_figures(*clip),
        Part.half_core: lambda: live.half_core_figures(*clip),
        Part.rounds: lambda: followed.round_figures(logged_rounds(HELD_OUT_SEEDS)),
        Part.fit: lambda: fit.fitted_figures(logged_rounds(FITTING_SEEDS), note),
        Part.scores: lambda: scores.score_figures(whole_rounds()),
        Part.sound: lambda: sound.sound_figures(logged_rounds(HELD_OUT_SEEDS)),
        Part.counts: count_figures,
        Part.count_speed: counts.count_speed,
        Part.cascades: lambda: counts.cascade_figures(photos or Path()),
        Part.photos: lambda: real_photos.face_figures(photos or Path()),
        Part.styles: faces.style_figures,
        Part.no_cards: lambda: faces.no_card_figures(artwork, left_out),
        Part.teaching: lambda: teaching.teaching_figures(teaching.unseen_deck(artwork, left_out)),
        Part.problems: lambda: problems.measure(reports or Path()),
    }
    results = {}
    for part in chosen:
        note(f"Measuring: {part}")
        results[str(part)] = measures[part]()
        if not as_json:
            print_rows(("What", "Figure"), results[str(part)].items(), str(part))
    if as_json:
        print(json.dumps(results))
