"""Scripts set-up and its rehearsal: backs are shown one at a time, then aces, a wrong card and a spread.

The truth lists the scenes with their times. Each ends with every hand away from the cards.
"""

from pathlib import Path

from referee.lab.simulator.cast import draw_cast
from referee.lab.simulator.filming.render import film
from referee.lab.simulator.folder import save_table, save_truth, save_video
from referee.lab.simulator.piles import Pile
from referee.lab.simulator.script import Card, Placed, Script
from referee.lab.simulator.settings import CameraSettings, RoundSettings
from referee.lab.simulator.stage import Stage, upright
from referee.rules.games import GAMES

_CAMERA = CameraSettings(height=720, fps=10)
_CARD_WIDTH_PX = 92  # at 1080p
_HANDS_OFF_S = 1.3
_BACK_FROM_EDGE, _PILES_APART, _SPREAD_STEP = 3.4, 2.2, 0.5  # card widths
_SPREAD_CARDS, _WRONG_RANK = 10, 7


def save_rehearsal(folder: Path, seed: int, players: int) -> None:
    """Writes round.mp4, table.toml, backs/ and truth.json."""
    settings = RoundSettings(seed, players, card_width=_CARD_WIDTH_PX)
    script, cast = write_rehearsal(settings), draw_cast(seed, players)
    save_table(folder, settings, script, cast)
    save_video(folder / "round.mp4", film(script, cast, _CAMERA), _CAMERA, crf=20)
    save_truth(folder, script)


def write_rehearsal(settings: RoundSettings) -> Script:
    """Returns the script of the scenes."""
    stage, deck = Stage(settings), GAMES[settings.game].deck
    script, players = stage.script, settings.players
    scenes: list[dict[str, str | float]] = []

    def end_scene(name: str) -> None:
        start = stage.now
        stage.wait(_HANDS_OFF_S)
        scenes.append({"name": name, "start": round(start, 1), "end": round(stage.now, 1)})

    def lay(player: int, pile: Pile, cards: list[Placed]) -> Pile:
        hand = stage.hands[player]
        stage.carry(hand, stage.from_lap(hand, [placed.card for placed in cards], cards[-1].face_up), pile, cards)
        return pile

    end_scene("empty")
    backs = []
    for player, seat in enumerate(script.seats):
        pile = stage.new_pile("stack", seat.at_table(0, _BACK_FROM_EDGE), upright(seat))
        backs.append(lay(player, pile, pile.arrange([Card(player, deck.cards[0])], stage.rng, face_up=False)))
        end_scene(f"back {seat.name}")
    for hand, pile in zip(stage.hands, backs, strict=True):
        stage.take_away(hand, pile)
    end_scene("cleared")
    middle, across, aces = script.size / 2, min(players, 4), []
    for player, seat in enumerate(script.seats):
        place = middle + _PILES_APART * complex(player % across - (across - 1) / 2, player // across - 1)
        ace = Card(player, deck.cards[(player + 1) * len(deck.ranks) % len(deck.cards)])
        aces.append(lay(player, stage.new_foundation(place), [Placed(ace, place, stage.rng.uniform(-0.3, 0.3))]))
        end_scene(f"ace {seat.name}")
    lay(0, aces[0], aces[0].arrange([Card(0, deck.cards[_WRONG_RANK - 1])], stage.rng, aim=0.5))
    end_scene("wrong")
    first = middle + complex(-_SPREAD_STEP * (_SPREAD_CARDS - 1) / 2, _PILES_APART)
    owners = sorted(index % players for index in range(_SPREAD_CARDS))
    row = [Placed(Card(owner, deck.cards[n]), first + n * _SPREAD_STEP, 0, False) for n, owner in enumerate(owners)]
    lay(players - 1, stage.new_pile("spread", first), row)
    end_scene("spread")
    stage.finish()
    script.truth = {"duration": script.duration, "scenes": scenes}
    return script
