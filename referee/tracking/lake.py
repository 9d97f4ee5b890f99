"""The center of the table: which pile each sighting belongs to, and which piles are foundations at all."""

import math
from collections.abc import Sequence
from itertools import count

from referee.rules.cards import KING, rank_of, successor
from referee.rules.foundation import cards_between
from referee.tracking.foundation import Foundation
from referee.tracking.sliding import ON_PILE, SLIDE_SECONDS, begun_anew, made_way, may_have_become, was_mistaken
from referee.tracking.spells import JOKER, READ, is_ace, is_plain, likeliest
from referee.tracking.visits import Visits
from referee.vision.watch.observations import Look, Seen

# Distances, in card widths.
_SLOPPY = 1.1  # how far off the very card that a pile needs may land
_GLIMPSE_ON_PILE = 0.6
_SAME_CARD = 0.2
_OVERHANG = 1.4

_USELESS, _USELESS_GLIMPSE = 0.1, 0.3  # a reading less clear than this says nothing
_BLIND_FOR = 4.0  # after a gap, the time in which a new pile may have begun unwatched
_WHOLE_JOKER = 0.99  # a confidence
_FLICKER = 1.0  # seconds
_MESS = 3  # so many piles without an ace, before anything is built, are a deal or a sort
_MAX_PILES = 128  # eight decks make 32; the rest is room for cards that are not foundations


class Lake:
    def __init__(self, center: Sequence[complex], visits: Visits, jokers: bool, first_id: int = 1) -> None:
        self.piles: list[Foundation] = []
        self._center, self._visits, self._jokers = center, visits, jokers
        self._ids = count(first_id)
        self._gap = (-math.inf, -math.inf)

    @property
    def open(self) -> list[Foundation]:
        return [pile for pile in self.piles if pile.departure is None]

    @property
    def foundations(self) -> list[Foundation]:
        return [pile for pile in self.piles if pile.reported]

    def add(self, number: int | None, place: complex, t: float) -> Foundation:
        pile = Foundation(next(self._ids) if number is None else number, place, t, self._visits, self._jokers)
        self.piles.append(pile)
        return pile

    def lose_sight(self, start: float, end: float) -> None:
        self._gap = (self._gap[0] if start <= self._gap[1] else start, end)
        for pile in self.open:
            pile.lose_sight(start)

    def forget_since(self, swept_at: float) -> None:
        """Cards that came and went after the sweep were only being sorted."""
        self.piles = [pile for pile in self.piles if not (pile.departure and pile.born > swept_at + SLIDE_SECONDS)]

    def needs_a_look(self, pile: Foundation) -> bool:
        """A pile that may have slid away is checked at once."""
        return pile.unsettled or bool(self._heirs_of(pile))

    def take(self, t: float, looks: Sequence[Look]) -> bool:
        """Returns whether anything of note changed."""
        changed = False
        tops: dict[Foundation, Seen] = {}
        faces = [
            (seen, look)
            for look in looks
            for seen in look.cards
            if not seen.face_down and seen.clear > (_USELESS_GLIMPSE if seen.touched else _USELESS)
        ]
        for seen, look in sorted(faces, key=lambda face: face[0].touched - face[0].clear):
            pile = self._pile_under(t, seen, look, tops)
            if pile:
                tops[pile] = seen
                changed |= pile.see(t, seen, look)
        for look in looks:
            is_new = _is_unread(look) and all(pile.distance(look.place) > 1 for pile in self.open)
            if is_new and self._has_room(look.place):
                self.add(None, look.place, t)  # watched until it can be read; it may be the ace under the next card
        for pile in self.open:
            own = next((look for look in looks if abs(look.place - pile.place) < _SAME_CARD), None)
            if own is None or pile in tops:
                continue
            in_view = own.open_view or (own.unread and self._may_lie_just_aside(pile))
            if not in_view or any(not seen.face_down and abs(seen.place - pile.place) < 0.4 for seen in own.cards):
                pile.glance(own)
            else:
                pile.miss(t, own, any(seen.face_down and seen.clear > 0.5 for seen in own.cards))
                changed |= pile.departure is not None
        return self._sort_out(t) or changed

    def _pile_under(self, t: float, seen: Seen, look: Look, tops: dict[Foundation, Seen]) -> Foundation | None:
        if any(abs(seen.place - top.place) < ON_PILE for top in tops.values()):
            return None  # found twice, or sticking out from beneath a clearer card
        card, plain = likeliest(seen.probabilities), is_plain(seen)
        for pile in sorted(
            (pile for pile in self.open if pile not in tops), key=lambda pile: pile.distance(seen.place)
        ):
            distance = pile.distance(seen.place)
            if distance > _SLOPPY:
                break
            if distance < (ON_PILE if plain else _GLIMPSE_ON_PILE) or (plain and card == _needed(pile)):
                if not (plain and self._replaces(t, pile, card, look)):
                    return pile
                pile.depart(t)
                if pile.bystander and not is_ace(card):
                    pile = self.add(None, seen.place, t)
                    pile.bystander = True
                    return pile
                break
        if not plain or not self._has_room(seen.place):
            return None
        pile = self.add(None, seen.place, t)
        if t < self._gap[1] + _BLIND_FOR:
            pile.lose_sight(self._gap[0])
        return pile

    def _heirs_of(self, pile: Foundation) -> list[Foundation]:
        newcomers = (other for other in self.piles if not (other.reported or other.bystander or other.departure))
        return [other for other in newcomers if may_have_become(pile, other)]

    def _may_lie_just_aside(self, pile: Foundation) -> bool:
        """A pile that slid only a little still reaches over its old place."""
        return any(
            pile.distance(heir.place) < _OVERHANG and heir.pose.aligned_with(pile.pose) for heir in self._heirs_of(pile)
        )

    def _has_room(self, place: complex) -> bool:
        return _inside(place, self._center) and len(self.open) < _MAX_PILES

    def _replaces(self, t: float, pile: Foundation, card: str, look: Look) -> bool:
        """Whether the card begins something new where the pile was, with no sight of the bare table between."""
        if look.stirred <= pile.seen_at:
            return False
        if pile.bystander:
            return not any(_may_follow(spell.card, card) for spell in pile.spells if spell.plain_looks)
        story = pile.story()
        if not is_ace(card) or story.base is None or story.top == card:
            return False
        # It takes a hand to carry a finished pile off, and before that, one to lay a king that was never seen.
        since, lacking = max(look.disturbed, pile.seen_at), KING - rank_of(story.base)
        return lacking <= 1 and (t - since > 1.5 + lacking or self._visits.count(pile.place, since, t) > 1)

    def _sort_out(self, t: float) -> bool:
        """Promotes newcomers to foundations, joins slid piles to their past, and drops what came to nothing."""
        before = [(pile.id, pile.departure) for pile in self.foundations]
        for pile in list(self.piles):
            if (not pile.reported or t - pile.born < 2 * SLIDE_SECONDS) and _is_read(pile) and not pile.restored:
                self._rejoin(pile)
        for pile in self.open:
            if pile.reported and (since := begun_anew(pile, self._visits)) is not None:
                pile.cede(since, self.add(None, pile.place, since))
                pile.depart(since)
        for pile in self.piles:
            if not pile.reported and _is_read(pile):
                self._admit(t, pile)
        self._dismiss_false_start()
        self.piles = [
            pile for pile in self.piles if not pile.departure or (pile.reported and not self._flickered(pile))
        ]
        return before != [(pile.id, pile.departure) for pile in self.foundations]

    def _rejoin(self, pile: Foundation) -> None:
        pasts = [past for past in self.foundations if past.departure and may_have_become(past, pile)]
        if pasts:
            min(pasts, key=lambda past: abs(past.place - pile.place)).take_over(pile)
            self.piles.remove(pile)
        elif pile.departure is None:
            for past in self.open:
                if (since := made_way(past, pile, self._visits) or was_mistaken(past, pile)) is not None:
                    past.cede(since, self.add(None, past.place, since))
                    past.take_over(pile)
                    self.piles.remove(pile)
                    return

    def _admit(self, t: float, pile: Foundation) -> None:
        if pile.bystander:
            if pile.built_on:
                pile.join_in_progress()
                pile.reported = True
            return
        if self._may_be_the_cloth(pile) or self._may_stick_out(pile):
            return
        pasts = [past for past in self.open if t - pile.born < SLIDE_SECONDS and may_have_become(past, pile)]
        # Lone aces are often alike, and a new one accuses nobody: it waits only for one that a hand may have moved.
        if any(not pile.began_with_ace or self._visits.count(past.place, past.seen_at, pile.born) for past in pasts):
            return
        started = min((other.born for other in self.foundations), default=math.inf)
        if pile.began_with_ace or pile.born > started:
            pile.reported = True
        else:
            pile.bystander = True

    def _may_be_the_cloth(self, pile: Foundation) -> bool:
        """A figure in the cloth can pass for a poor card, but no hand brought it."""
        if any(spell.confidence > READ or is_ace(spell.card) for spell in pile.spells):
            return False
        return not self._visits.count(pile.place, pile.born - _BLIND_FOR, pile.born)

    def _may_stick_out(self, pile: Foundation) -> bool:
        """Half of any card can pass for a joker, and two piles don't lie so close."""
        if any(spell.card != JOKER or spell.confidence > _WHOLE_JOKER for spell in pile.spells):
            return False
        there_with_it = (other for other in self.foundations if not other.departure or other.seen_at >= pile.born)
        return any(other.distance(pile.place) < _SLOPPY for other in there_with_it)

    def _flickered(self, pile: Foundation) -> bool:
        """One card that showed for a moment, with no hand to bring it or to take it away."""
        left = pile.departure
        if left is None or left.age > _FLICKER or len(pile.spells) != 1 or left.hands:
            return False
        return not self._visits.players_near(pile.place, pile.born - _BLIND_FOR, left.noticed)

    def _dismiss_false_start(self) -> None:
        """An ace turns up in every deal and sort. Until a card is built on one, the round can be called off."""
        piles = self.foundations
        if any(pile.restored or pile.built_on for pile in piles):
            return
        aceless = [pile for pile in piles if not pile.began_with_ace]
        if all(pile.departure and not pile.departure.turned_over for pile in piles if pile.began_with_ace):
            dismissed = piles
        else:
            dismissed = aceless if len(aceless) >= _MESS or any(pile.bystander for pile in self.open) else []
        for pile in dismissed:
            pile.reported, pile.bystander = False, True


def _is_unread(look: Look) -> bool:
    """Something lies there in the open that may be a card."""
    faces = [seen for seen in look.cards if not seen.face_down and abs(seen.place - look.place) < _GLIMPSE_ON_PILE]
    return look.unread or (look.open_view and bool(faces) and not any(seen.touched or is_plain(seen) for seen in faces))


def _is_read(pile: Foundation) -> bool:
    return pile.opening is not None and (pile.opening.confidence > READ or not pile.unsettled)


def _may_follow(shown: str, card: str) -> bool:
    """It is the same card, the next, or the next but one."""
    missed = None if JOKER in (shown, card) else cards_between(shown, card)
    return card == shown or (missed is not None and len(missed) <= 1)


def _needed(pile: Foundation) -> str | None:
    base = pile.story().base if pile.reported else None
    return successor(base) if base else None


def _inside(place: complex, polygon: Sequence[complex]) -> bool:
    crossings = 0
    for a, b in zip(polygon, (*polygon[1:], polygon[0]), strict=True):
        if (a.imag > place.imag) != (b.imag > place.imag):
            crossings += place.real < a.real + (b.real - a.real) * (place.imag - a.imag) / (b.imag - a.imag)
    return crossings % 2 == 1
