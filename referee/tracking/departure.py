"""What became of a pile that left its place in mid-round: only a stray card or a finished pile is taken away."""

from dataclasses import dataclass, replace

from referee.rules.foundation import cards_to_finish
from referee.tracking.spells import is_ace
from referee.tracking.story import MOST_MISSED, Laid, Story

_FOUL_LIES_FOR = 8.0  # seconds
_LEGAL_CARD_VANISHES = 4.0  # a cost, as in steps


@dataclass(frozen=True)
class Departure:
    """The pile left its place between `since` and `noticed`."""

    since: float
    noticed: float
    place: complex
    age: float  # of the pile, in seconds
    hands: int  # how many came in that time
    turned_over: bool = False

    def has_cause(self, story: Story) -> bool:
        """It may have been one stray card, or been finished unseen, so its leaving need not be the sweep."""
        seen = [laid.card for laid in story.stack if laid.kind != "unseen"]
        if self._may_be_a_stray and len(seen) == 1 and not is_ace(seen[0]):
            return True
        return story.base is not None and self._had_hands_to_finish(story.base)

    def misfit(self, story: Story) -> float:
        """The cost of supposing that people took away a pile like this, and played on."""
        if self._may_be_a_stray:
            return _LEGAL_CARD_VANISHES * min(2, sum(laid.kind != "foul" for laid in story.stack))
        if story.base and len(cards_to_finish(story.base)) > 1 and not self._had_hands_to_finish(story.base):
            return 2 * _LEGAL_CARD_VANISHES
        return 0.0

    def ending_of(self, story: Story, play_went_on: bool) -> Story:
        between, top = (self.since, self.noticed), story.base
        if top is None or (play_went_on and len(story.stack) == 1 and not self.turned_over):
            return story.lift(len(story.stack), 0.0, between)
        while story.stack[-1].kind == "foul":  # it is taken off before a pile is put away
            story = story.lift(1, 0.0, between)
        # The last cards were played, and the pile put away, before the camera had another look.
        lacking, had_hands = cards_to_finish(top), self._had_hands_to_finish(top)
        if not ((had_hands or len(lacking) <= 2) if play_went_on else (had_hands and len(lacking) <= 1)):
            return story
        unseen = (
            Laid(card, "unseen", top, *between, self.place, height=len(story.stack) + up)
            for up, card in enumerate(lacking)
        )
        return replace(story, stack=(*story.stack, *unseen))

    @property
    def _may_be_a_stray(self) -> bool:
        return self.age < _FOUL_LIES_FOR and not self.turned_over

    def _had_hands_to_finish(self, top: str) -> bool:
        """One for each card, and one to put the pile away."""
        return len(cards_to_finish(top)) < min(self.hands, MOST_MISSED + 1)
