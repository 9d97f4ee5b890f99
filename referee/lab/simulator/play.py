"""Writes the script of a round, or of an evening of them, with its truth."""

import cmath
import math
from collections import Counter
from dataclasses import replace
from typing import Any

from referee.lab.simulator.bots import Bots
from referee.lab.simulator.endings import EndingScripter, clear_table
from referee.lab.simulator.layouts import Layout
from referee.lab.simulator.piles import Pile, nearest
from referee.lab.simulator.script import Script
from referee.lab.simulator.settings import Mishaps, RoundSettings
from referee.lab.simulator.stage import Stage

_LEAN_EVERY_S = 15
_ENDING_NAMES = {"in_place": "piles", "gathered": "piles", "sorted": "seats"}  # in the truth


def write_script(settings: RoundSettings) -> Script:
    """Returns the script, which is always the same for the same settings. An evening's truth lists its "rounds"."""
    stage = Stage(settings)
    stage.script.glare = stage.anywhere(), settings.glare
    if settings.hand_at_start:
        hand, place = stage.rng.choice(stage.hands), stage.anywhere()
        hand.free_at = -0.3
        hand.stroke(0, place)
        hand.stroke(1.5, place + 0.1)
    truths: list[dict[str, Any]] = []
    for ending in (*settings.earlier_endings, settings.ending):
        if truths:
            clear_table(stage, settings)
        truths.append(_play_round(stage, replace(settings, ending=ending, deal=settings.deal or bool(truths))))
    stage.finish()
    script = stage.script
    script.truth = {**({"rounds": truths} if settings.earlier_endings else truths[0]), "duration": script.duration}
    return script


def _play_round(stage: Stage, settings: RoundSettings) -> dict[str, Any]:
    """Scripts one round from the deal to the end of the count, and returns its truth."""
    script = stage.script
    layouts = [Layout(stage, settings, player) for player in range(settings.players)]
    _place_drinks(stage, settings.drinks)
    for layout in layouts:
        layout.deal(in_view=settings.deal)
    if settings.deal:
        stage.wait(1)
    start, bots = stage.now, Bots(stage, settings, layouts)
    caller, called = bots.play(settings.seconds)
    stage.wait(0.5)
    _lean_in(stage, settings.mishaps, start)
    if not settings.earlier_endings:
        _disturb_camera(stage, settings.mishaps)

    def where(pile: Pile) -> dict[str, float]:
        return dict(zip("xy", script.fraction(pile.place, stage.now), strict=True))

    events = {kind: sorted(each, key=lambda event: event["t"]) for kind, each in bots.events.items()}
    plays, center = events["plays"], Counter(play["player"] for play in events["plays"])
    own_piles = [(layout.seat.name, pile) for layout in layouts for pile in layout.piles]
    truth = {
        "started": plays[0]["t"] if plays else None,
        "ending": _ENDING_NAMES.get(settings.ending, settings.ending),
        "tallied": settings.ending not in ("none", "swept"),
        "fans": settings.show_nerts_piles,
        "center": {name: center[name] for name in script.names},
        "left": {layout.seat.name: len(layout.nerts.cards) for layout in layouts},
        "caller": caller,
        "called": called,
        "piles": [
            {"id": pile.id, **where(pile), "cards": [play["card"] for play in plays if play["pile"] == pile.id]}
            for pile in bots.foundations
        ],
        **events,
        "own_piles": [{"player": name, "kind": pile.kind, **where(pile)} for name, pile in own_piles],
    }
    return {**truth, "spreads": EndingScripter(stage, layouts, bots.foundations).perform(settings)}


def _place_drinks(stage: Stage, number: int) -> None:
    """Stands drinks beside their owners' cards, wherever there is room."""
    rng, drinks = stage.rng, stage.script.drinks
    taken = [place for pile in stage.piles for place in pile.footprint]
    for _ in range(30 * number):
        place = rng.choice(stage.script.seats).at_table(rng.uniform(-6, 6), rng.uniform(1.2, 5.5))
        if len(drinks) < number and nearest([place], taken + drinks) > 1.7:
            drinks.append(place)


def _lean_in(stage: Stage, mishaps: Mishaps, start: float) -> None:
    """Has somebody lean over the table now and then, between `start` and the present time."""
    for _ in range(round((stage.now - start) / _LEAN_EVERY_S)):
        if stage.chance(mishaps.head):
            t = start + stage.rng.uniform(0.05, 0.85) * (stage.now - start)
            stage.rng.choice(stage.script.seats).leans.append((t, t + stage.rng.uniform(2.5, 5)))


def _disturb_camera(stage: Stage, mishaps: Mishaps) -> None:
    """Adds, by chance, a bump of the camera and the switching of a lamp."""
    script, rng = stage.script, stage.rng
    if stage.chance(mishaps.bump):
        turn, middle = cmath.rect(1, math.radians(rng.uniform(-2, 2))), script.size / 2
        script.bump = (rng.uniform(0.2, 0.8) * stage.now, turn, middle - middle * turn + stage.scatter(0.2, 0.7))
    if stage.chance(mishaps.lamp):
        script.lamp = rng.uniform(0.2, 0.8) * stage.now
