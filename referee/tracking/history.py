"""Decides what happened to one pile, from every spell seen on it.

The few cheapest stories are kept, so later evidence can change which is best.
"""

from collections import Counter
from dataclasses import replace
from functools import reduce

from referee.tracking.evidence import Evidence
from referee.tracking.spells import Pose
from referee.tracking.steps import Misfits, as_noise, continuations
from referee.tracking.story import Stack, Story

_CLOSE = 1.5
_STORIES, _MARGIN = 20, 16.0


def advance(stories: list[Story], evidence: Evidence) -> list[Story]:
    """The best stories, cheapest first, once one more spell is explained."""
    spell = evidence.spell
    misfits = Misfits(spell)
    best: dict[object, Story] = {}
    ceiling = stories[0].cost + spell.worth + _MARGIN
    for story in stories:
        story = _slid_to(story, spell.pose.place) if spell.slid else story
        since = min(story.blind_since, spell.hidden_since)
        noise = as_noise(story, evidence, since)
        for told in (noise, *continuations(story, evidence, since, misfits)):
            if told.cost < ceiling:
                key = (told is noise, *((laid.card, laid.kind == "foul") for laid in told.stack))
                other = best.get(key)
                best[key] = told if other is None else _beside(*sorted((other, told), key=lambda each: each.cost))
                ceiling = min(ceiling, told.cost + _MARGIN)
    kept = sorted((story for story in best.values() if story.cost <= ceiling), key=lambda story: story.cost)
    return kept[:_STORIES]


def _slid_to(story: Story, place: complex) -> Story:
    """Cards that are pushed along together keep their angles, by which one is known when it shows again."""
    if not story.stack or not (top := story.stack[-1].pose):
        return story
    moved = (
        replace(laid, pose=Pose(laid.pose.place + place - top.place, laid.pose.angle)) if laid.pose else laid
        for laid in story.stack
    )
    return replace(story, stack=tuple(moved))


def best_of(stories: list[Story]) -> Story:
    return reduce(_beside, stories)


def _beside(story: Story, rival: Story) -> Story:
    """The story, with doubt cast on any foul that a rival nearly as good does without."""
    if rival.cost >= story.cost + _CLOSE or not (needless := _fouls(story) - _fouls(rival)):
        return story
    shared = {(laid.card, laid.until) for laid in rival.stack + rival.lifted if laid.kind == "foul"}

    def doubt(cards: Stack) -> Stack:
        return tuple(
            replace(laid, contested=True) if laid.card in needless and (laid.card, laid.until) not in shared else laid
            for laid in cards
        )

    return replace(story, stack=doubt(story.stack), lifted=doubt(story.lifted))


def _fouls(story: Story) -> Counter[str]:
    return Counter(laid.card for laid in story.stack + story.lifted if laid.kind == "foul")
