"""A tiny table for telling the tracker stories: who reaches where, and what then shows."""

from referee.rules.house import HouseRules
from referee.rules.table import Player, Table
from referee.tracking.tracker import Tracker
from referee.vision.watch.observations import Hand, Look, Observation, Seen
from tests.tracking.streams import SIZE, reading

WIDTH = 100
PLAYERS = tuple(Player(name=name) for name in ("North", "East", "South", "West"))
CENTER = ((0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9))
A, B, C, D = 4 + 4j, 7 + 4j, 10 + 4j, 13 + 4j


class TableTop:
    def __init__(self, resume=None, **rules):
        self.table = Table(center=CENTER, rules=HouseRules(**rules), players=PLAYERS)
        self.tracker = Tracker(self.table, resume)
        self.t = 0.0
        self.stacks = {}
        self._stirs = {}
        self._laid = 0

    @property
    def report(self):
        return self.tracker.report()

    @property
    def piles(self):
        return [" ".join(pile.cards) for pile in self.report.piles if pile.cards]

    def plays(self, verdict=None):
        return [play for play in self.report.plays if verdict in (None, play.verdict)]

    def frame(self, looks=(), hands=(), **more):
        self.t += 0.1
        self.tracker.observe(Observation(self.t, SIZE, WIDTH, tuple(looks), tuple(hands), **more))

    def hide(self, place, seconds=0.4, by=("North",), showing=None, others=()):
        """Hands pause on a place, perhaps with a card in their fingers."""
        began, last = self._stirs.get(place, (0, -1))
        began = began if self.t - last < 0.05 else self.t
        held = (Seen(place * WIDTH, 0.9, reading(showing), touched=True),) if showing else ()
        for _ in range(round(seconds * 10)):
            looks = [Look(place * WIDTH, held, began, self.t + 0.1, open_view=False)] if held else []
            self.frame(looks, [Hand(player, place * WIDTH) for player in by] + list(others))
        self._stirs[place] = (began, self.t)

    def watch(self, frames=4):
        for _ in range(frames):
            self.frame(
                Look(place * WIDTH, tuple(stack[-1:]), *self._stirs.get(place, (0, 0)))
                for place, stack in self.stacks.items()
            )

    def put(self, card, place=A, probabilities=None):
        self._laid += 1
        off = 0.12j * (self._laid % 3 - 1)
        seen = Seen(
            (place + off) * WIDTH, 0.35 * (self._laid % 5), reading(card) if probabilities is None else probabilities
        )
        self.stacks.setdefault(place, []).append(seen)

    def play(self, cards, place=A, by="North", probabilities=None):
        for card in cards.split():
            self.hide(place, by=(by,))
            self.put(card, place, probabilities)
            self.watch()

    def take(self, place=A, by="North", count=1):
        self.hide(place, by=(by,))
        del self.stacks[place][-count:]
        self.watch()

    def sweep(self):
        for place in self.stacks:
            self.take(place, count=99)

    def turn_over(self, place=A):
        self.hide(place)
        self.stacks[place] = [Seen(place * WIDTH, 0, reading("AS"), face_down=True)]
        self.watch()
