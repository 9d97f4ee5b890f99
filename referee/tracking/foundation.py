"""One pile in the center: where it is, what has been seen on it, and the stories that explain that."""

import math
from dataclasses import replace

from referee.rules.cards import ACE, KING, rank_of, successor
from referee.tracking.departure import Departure
from referee.tracking.evidence import evidence_of
from referee.tracking.history import advance, best_of
from referee.tracking.spells import JOKER, Pose, Spell, is_ace, is_plain
from referee.tracking.story import Story
from referee.tracking.visits import Visits
from referee.vision.watch.observations import Look, Seen

_LOOKS_TO_VANISH = 3
_SETTLES_WITHIN = 2.5  # seconds
_HELD_AT_MOST = 1.8
_WORTH_RETELLING = 2.0


class Foundation:
    def __init__(self, number: int, place: complex, t: float, visits: Visits, jokers: bool) -> None:
        self.id = number
        self.pose = Pose(place, 0.0)  # of the top card
        self.born = self.seen_at = t
        self.spells: list[Spell] = []
        self.departure: Departure | None = None
        self.bystander = False  # lying there before the round, or a player's own pile
        self.reported = False
        self._visits, self._jokers = visits, jokers
        self._stories = [[Story()]]  # before each spell, and after the last; shorter while some are out of date
        self._best = (self._stories[0], Story())
        self._departed: tuple[Story, object, Story] | None = None
        self._hidden_since = math.inf
        self._recent = [place]
        self._absences, self._absent_since = 0, t
        self._backs = 0  # how many of those absences showed one
        self._opening_hands = 0
        self._worth_told = 0.0  # of the last spell, as the stories have it
        self._unread = False  # the last look made nothing of it
        self._unconfirmed_since: float | None = None  # a hand came, and just one look says that nothing changed

    @property
    def place(self) -> complex:
        return self.pose.place

    @property
    def opening(self) -> Spell | None:
        """The first spell that was surely a card at rest: seen twice, or seen once and then built on."""
        at_rest = (one for index, one in enumerate(self.spells) if one.plain_looks >= 2 or self._followers(index))
        return next(at_rest, None)

    @property
    def built_on(self) -> bool:
        """Whether one card was seen to follow another on it."""
        if sum(laid.kind == "legal" for laid in self.story().stack) > 1:
            return True
        return not self.began_with_ace and any(
            spell.plain_looks + follower.plain_looks > 2
            for index, spell in enumerate(self.spells)
            for follower in self._followers(index)
        )

    @property
    def began_with_ace(self) -> bool:
        """Seen, if only once before the next card hid it, or implied by a two that came with a second hand."""
        spell = self.opening
        if spell is None:
            return False
        first = next(each for each in self.spells if each.plain_looks)
        if is_ace(first.card) and first.confidence > 0.95:
            return True
        if spell.card == JOKER:
            return self._jokers
        return rank_of(spell.card) == ACE or (rank_of(spell.card) == 2 and self._opening_hands >= 2)

    @property
    def restored(self) -> bool:
        return self._stories[0][0] != Story()

    @property
    def finished(self) -> bool:
        base = self.story().base
        return base is not None and rank_of(base) == KING

    @property
    def had_cause_to_leave(self) -> bool:
        return self.departure is not None and self.departure.has_cause(self.story())

    @property
    def unsettled(self) -> bool:
        if self._absences or self._unread or not self.spells or self._unconfirmed_since is not None:
            return True
        spell, story = self.spells[-1], self.story()
        expected = story.top == spell.card and all(laid.kind == "legal" for laid in story.stack[-2:])
        enough = 3 if is_ace(spell.card) else 2  # the rules expect this very card, but any ace
        if expected and spell.plain_looks >= enough and spell.confidence > 0.95 and not self._may_be_a_copy(spell):
            return False
        return not spell.settled

    def distance(self, place: complex) -> float:
        """Cards scatter about a pile's middle, but a cascade walks away from it."""
        return min(abs(place - self.place), abs(place - sum(self._recent) / len(self._recent)))

    def pose_at(self, t: float) -> Pose:
        earlier = (spell.pose for spell in reversed(self.spells) if spell.plain_looks and spell.hidden_since < t)
        return next(earlier, self.pose)

    def restore(self, story: Story) -> None:
        self._stories = [[story]]
        self.reported = True

    def lose_sight(self, since: float) -> None:
        self._hidden_since = min(self._hidden_since, since)

    def see(self, t: float, seen: Seen, look: Look) -> bool:
        """Returns whether this may have changed the story."""
        self._note_stir(look)
        self._absences, self._unread = 0, False
        if seen.touched and self._has_lain_still(t, seen):
            seen = replace(seen, touched=False)
        if is_plain(seen):
            self._forget_hovering(seen)
        index = len(self.spells) - 1
        news = True
        doubted, self._unconfirmed_since = self._unconfirmed_since, None
        if self.spells and self.spells[index].continued_by(seen, look.stirred if doubted is None else math.inf):
            news = self.unsettled or self.spells[index].plain_looks < 4
            last = self.spells[index].last
            if is_plain(seen) and look.stirred > last and self._visits.count(self.place, last, t):
                self._unconfirmed_since = self._hidden_since
            self.spells[index].add(t, seen)
            news |= self.spells[index].worth > self._worth_told + _WORTH_RETELLING
        else:
            self.spells.append(Spell(t, min(self._hidden_since, t if doubted is None else doubted), seen))
            index += 1
            if not index:
                self._opening_hands = self._visits.count(seen.place, self._hidden_since, t)
        if news:
            del self._stories[index + 1 :]
            self._worth_told = self.spells[index].worth
        if is_plain(seen):
            if self.spells[index].plain_looks == 1:
                self._recent = [*self._recent[-3:], seen.place]
            self.pose, self.seen_at, self._hidden_since = self.spells[index].pose, t, math.inf
        return news or len(self._stories) <= len(self.spells)

    def miss(self, t: float, look: Look, turned_over: bool) -> None:
        """The place is in plain view, and shows no face."""
        self._note_stir(look)
        if not self._absences:
            self._absent_since, self._backs = max(look.disturbed, self.seen_at), 0
        self._absences += 1
        self._backs += turned_over
        if self._absences >= _LOOKS_TO_VANISH and not self._may_be_settling(t):
            self._leave(self._absent_since, t, turned_over=2 * self._backs > self._absences)

    def _may_be_settling(self, t: float) -> bool:
        """A new card was plain to read under a hand just now, and may only be blurred or knocked aside."""
        if len(self.spells) < 2 or self._backs:
            return False
        last = self.spells[-1]
        is_new = all(last.card != other.card for other in self.spells[:-1])
        return is_new and not last.plain_looks and last.confidence > 0.95 and t - last.last < _SETTLES_WITHIN

    def glance(self, look: Look) -> None:
        """A look that showed neither a card nor the bare table."""
        self._note_stir(look)
        self._absences, self._unread = 0, look.unread or look.open_view
        if not self.spells:  # nobody knows which way it lies, so the next look tries another
            self.pose = Pose(self.place, self.pose.angle + 0.7)

    def depart(self, t: float) -> None:
        self._leave(min(self._hidden_since, t), t)

    def take_over(self, other: "Foundation") -> None:
        """`other` turns out to be this pile, slid or found again."""
        for spell in other.spells[:1]:
            spell.hidden_since = min(spell.hidden_since, self._hidden_since)
        if other.opening:
            other.opening.slid = other.spells[0].slid = True
        self.spells += other.spells
        self.pose, self.seen_at, self._recent = other.pose, other.seen_at, other._recent
        self.departure = other.departure and replace(other.departure, age=other.departure.since - self.born)
        self._hidden_since, self._absences = other._hidden_since, 0

    def cede(self, since: float, heir: "Foundation") -> None:
        """This pile had slid away by `since`, so what has been seen in its place from then on is another's."""
        kept = sum(spell.first < since for spell in self.spells)
        self.spells, heir.spells = self.spells[:kept], self.spells[kept:]
        del self._stories[kept + 1 :]
        heir.pose, heir.seen_at, heir._hidden_since = self.pose, self.seen_at, self._hidden_since
        self._hidden_since = heir.spells[0].hidden_since

    def join_in_progress(self) -> None:
        """Nobody watched this pile begin, so any number of cards may lie beneath the first one seen."""
        self.bystander = False
        for spell in self.spells[:1]:
            spell.hidden_since = -math.inf
        del self._stories[1:]

    def story(self, until: float = math.inf) -> Story:
        """The best account of the cards that went down before `until`."""
        stories = self.stories(until)
        if stories is not self._best[0]:
            self._best = (stories, best_of(stories[:3]))
        return self._best[1]

    def stories(self, until: float = math.inf) -> list[Story]:
        """The accounts worth keeping, cheapest first."""
        if len(self._stories) > len(self.spells) and until == math.inf:
            return self._stories[-1]
        for index in range(len(self._stories) - 1, len(self.spells)):
            evidence = evidence_of(self.spells, index, self._visits, self._jokers)
            self._stories.append(advance(self._stories[-1], evidence))
        count = len(self.spells)
        while count and self.spells[count - 1].hidden_since >= until:
            count -= 1
        return self._stories[count]

    def story_of_departure(self, play_went_on: bool) -> Story:
        """The best account of a pile that left its place in mid-round. The same object, until it changes."""
        story, grounds = self.story(), (self.departure, play_went_on)
        if self._departed is None or self._departed[0] is not story or self._departed[1] != grounds:
            self._departed = (story, grounds, self._explain_departure(play_went_on))
        return self._departed[2]

    def _explain_departure(self, play_went_on: bool) -> Story:
        departure, stories = self.departure, self.stories()
        assert departure
        best = min(stories, key=lambda story: story.cost + play_went_on * departure.misfit(story))
        return departure.ending_of(self.story() if best is stories[0] else best, play_went_on)

    def _leave(self, since: float, t: float, turned_over: bool = False) -> None:
        hands = self._visits.count(self.place, since, t)
        self.departure = Departure(since, t, self.place, since - self.born, hands, turned_over)

    def _followers(self, index: int) -> list[Spell]:
        """The plain views of a spell's next card that came soon after it."""
        spell = self.spells[index]
        if not spell.plain_looks or spell.card == JOKER:
            return []
        following = (successor(spell.card), JOKER if self._jokers else None)
        return [one for one in self.spells[index + 1 : index + 5] if one.plain_looks and one.card in following]

    def _may_be_a_copy(self, spell: Spell) -> bool:
        """A card that was here before, at another angle, may yet prove to be another deck's, and a foul."""
        alike = (other for other in self.spells[-4:-1] if other.card == spell.card and other.plain_looks)
        return any(not other.pose.aligned_with(spell.pose) for other in alike)

    def _note_stir(self, look: Look) -> None:
        self.lose_sight(max(look.disturbed, self.seen_at) if self.spells else look.disturbed)

    def _has_lain_still(self, t: float, seen: Seen) -> bool:
        """A hand may linger at a card's edge, but nobody holds one so still, for so long, with so little of it."""
        spell = self.spells[-1] if self.spells else None
        return (
            spell is not None and seen.clear > 0.9 and t - spell.first > _HELD_AT_MOST and spell.continued_by(seen, t)
        )

    def _forget_hovering(self, seen: Seen) -> None:
        """When a hand goes away and leaves the pile just as it was, whatever it showed was never laid."""
        kept = len(self.spells)
        while kept and not self.spells[kept - 1].plain_looks:
            kept -= 1
        if 0 < kept < len(self.spells) and self.spells[kept - 1].continued_by(seen, math.inf):
            del self.spells[kept:]
            del self._stories[kept:]
