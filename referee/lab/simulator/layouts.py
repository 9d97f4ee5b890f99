"""Deals one deck's own piles, and makes the moves among them that a player would."""

from dataclasses import replace
from itertools import combinations

from referee.lab.simulator.piles import Kind, Pile, nearest
from referee.lab.simulator.script import Card
from referee.lab.simulator.settings import RoundSettings
from referee.lab.simulator.stage import Hand, Stage, upright
from referee.rules.games import GAMES
from referee.rules.work_piles import builds_down

JOKERS = ("JOKER1", "JOKER2")
_STOCK_TURN = 3
_CASCADES_INWARD = 0.25  # the share of players whose work piles run away from them, in among the foundations
_CLEAR = 1.08  # card widths between the footprints of two piles


class Layout:
    """Holds one deck's own piles.

    Of two partners, the first plays the Nerts pile and the work piles, and the second the stock and the waste.
    """

    def __init__(self, stage: Stage, settings: RoundSettings, player: int) -> None:
        self.player, self.game, self._stage = player, GAMES[settings.game], stage
        self.hands = [hand for hand in stage.hands if hand.seat.player == player]
        first, last = self.hands[0].seat, self.hands[-1].seat
        self.seat = replace(first, place=(first.place + last.place) / 2)
        self.stock = Pile("stock", last.stock_group, last.stock_place, upright(last))
        cards = [Card(player, name) for name in (*self.game.deck.cards, *(JOKERS if settings.jokers else ()))]
        stage.rng.shuffle(cards)
        self.stock.cards = self.stock.arrange(cards, stage.rng, face_up=False)
        tries = (self._random_piles(self.game.work_piles_for(settings.players)) for _ in range(30))
        self.nerts, *self.work, self.waste = self.piles = min(tries, key=self._overlaps)
        stage.piles += [*self.piles, self.stock]
        self._waste_at_last_pass = 0

    def deal(self, in_view: bool) -> None:
        """Lays out the piles, either by hand or all at once."""
        stage, hand = self._stage, self.hands[0]
        stage.show(stage.now, self.stock)
        deals = [(self.nerts, self.game.pile_size - 1, self.game.pile_lies_face_up), (self.nerts, 1, True)]
        for pile, number, face_up in deals + [(pile, 1, True) for pile in self.work]:
            if in_view:
                stage.transfer(hand, self.stock, pile, number, face_up)
            else:
                pile.cards += pile.arrange([self.stock.cards.pop().card for _ in range(number)], stage.rng, face_up)
                stage.show(stage.now, pile)
                stage.show(stage.now, self.stock)

    def hand_for(self, pile: Pile) -> Hand:
        """Returns the hand that plays from this pile."""
        return self.hands[-1 if pile.kind in ("stock", "waste") else 0]

    def sources(self, hand: Hand) -> list[Pile]:
        """Returns the piles that this hand may play from, the most useful first."""
        mine = (pile for pile in self.piles if self.hand_for(pile) is hand)
        return [pile for pile in mine if pile.cards and pile.free_at < self._stage.now + 1]

    def fits(self, target: Pile, card: str) -> bool:
        """Returns whether a card may be built on a work pile."""
        return target.top not in JOKERS and card not in JOKERS and builds_down(self.game, target.top, card)

    def rearrange(self, hand: Hand) -> None:
        """Makes one move away from the center: onto a work pile if that helps, and otherwise a turn of the stock."""
        for source in self.sources(hand):
            run = source.cards if source.kind == "work" else source.cards[-1:]
            for target in self.work:
                fits = self.fits(target, run[0].card.name) if target.cards else source is self.nerts
                if fits and target is not source:
                    self._stage.transfer(hand, source, target, len(run))
                    return
        if hand is self.hand_for(self.stock):
            self._turn_stock(hand)

    def turn_up(self, hand: Hand) -> None:
        """Turns up the next card of the Nerts pile, if it is due."""
        if hand is self.hand_for(self.nerts) and self.nerts.cards and not self.nerts.cards[-1].face_up:
            self._stage.turn_over(hand, self.nerts)

    def _turn_stock(self, hand: Hand) -> None:
        stage, stock, waste = self._stage, self.stock, self.waste
        if stock.cards:
            stage.transfer(hand, stock, waste, min(_STOCK_TURN, len(stock.cards)))
        elif waste.cards:
            is_stuck, self._waste_at_last_pass = len(waste.cards) == self._waste_at_last_pass, len(waste.cards)
            stage.transfer(hand, waste, stock, len(waste.cards), face_up=False)
            if is_stuck:  # the top card goes to the bottom
                stock.cards.insert(0, stock.cards.pop())
                stage.show(stock.free_at, stock)

    def _random_piles(self, work_piles: int) -> list[Pile]:
        """Returns a row, not quite straight, with the Nerts pile at one end, and a waste in one of three places."""
        rng, seat = self._stage.rng, self.seat
        side, pitch = rng.choice((-1, 1)) if len(self.hands) == 1 else -1, rng.uniform(1.15, 1.3)
        inward = self._stage.chance(_CASCADES_INWARD)
        forward, slant = rng.uniform(2.5, 3.2) if inward else rng.uniform(3.3, 4.3), rng.uniform(-0.06, 0.06)
        row = [side * pitch * (work_piles / 2 - index) for index in range(work_piles + 1)]
        wastes = [(row[-1] - side * 1.3, 1.5), (row[0] + side * 0.5, 1.3), (row[0] + side * 1.5, 2.2)]
        spots: list[tuple[Kind, float, float]] = [("nerts", row[0] + side * rng.uniform(0, 0.3), forward)]
        spots += [("work", right, forward + slant * right + rng.uniform(-0.1, 0.5)) for right in row[1:]]
        spots += [("waste", *rng.choice(wastes[: 3 if len(self.hands) == 1 else 1]))]
        piles, builds = [], self.game.builds_on_work_piles
        for index, (kind, right, ahead) in enumerate(spots):
            cascade = seat.inward * (2.6 if inward else 1.6 - ahead) if kind == "work" and builds else 0
            angle = upright(seat) + rng.gauss(0, 0.04)
            piles.append(Pile(kind, f"own {self.player} {index}", seat.at_table(right, ahead), angle, cascade))
        return piles

    def _overlaps(self, piles: list[Pile]) -> int:
        """Returns how many of these piles could touch each other, a neighbour's pile or a drink."""
        taken = [place for pile in self._stage.piles for place in pile.footprint] + self._stage.script.drinks
        crowded = sum(nearest(one.footprint, other.footprint) < _CLEAR for one, other in combinations(piles, 2))
        return crowded + sum(nearest(pile.footprint, taken) < _CLEAR for pile in piles)
