"""Gives a plain verdict on each of the referee's jobs, from what a rehearsal asked for and what was seen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from referee.live.setup.guide import Ask
from referee.rules.cards import rank_of
from referee.tracking.report import Play
from referee.vision.setup.checks import Advice, Topic

WRONG_RANK = 7  # far enough from the first that no hidden card explains it

_READING: tuple[Topic, ...] = ("light", "angle", "size", "focus", "glare", "cards", "flicker")
_FOLLOWING: tuple[Topic, ...] = ("seats", "rate", "angle", "flicker")


@dataclass(frozen=True)
class Finding:
    """Says whether one of the referee's jobs worked, what was seen, and what to change."""

    job: str
    works: bool
    seen: str
    change: str | None = None  # what would help most, when it doesn't work


@dataclass(frozen=True)
class RehearsalResult:
    """Holds a rehearsal's findings, and the one change that would help most."""

    findings: tuple[Finding, ...]
    best_change: str | None
    picture_works: bool  # a few cards laid slowly can be followed in a picture that is too poor for a round
    wider_view: str | None = None  # what one would add

    @property
    def ready(self) -> bool:
        """Returns whether the picture and every job are good enough to play with."""
        return self.picture_works and all(finding.works for finding in self.findings)


@dataclass(frozen=True)
class SpreadTrial:
    """Holds how many cards of each deck were asked for in a spread, and how many were counted."""

    asked: Mapping[str, int]
    counted: Counter[str | None]
    obstacle: str | None = None  # known beforehand, such as two decks that look alike


def judge_rehearsal(
    laid: Sequence[tuple[Ask, Play | None]], spread: SpreadTrial, advice: Sequence[Advice]
) -> RehearsalResult:
    """Returns the findings. `laid` pairs each card that was asked for with the play that was reported."""

    def finding(job: str, works: bool, seen: str, topics: Sequence[Topic], otherwise: str) -> Finding:
        change = next((one.text for one in advice if one.topic in topics), otherwise)
        return Finding(job, works, seen, None if works else change)

    read = [
        play is not None and rank_of(play.card) == (WRONG_RANK if ask.kind == "wrong card" else 1) for ask, play in laid
    ]
    # The check may have come after the cards were picked up.
    advice = [one for one in advice if not (one.topic == "cards" and all(read))]
    unread = dict.fromkeys(ask.player for (ask, _), right in zip(laid, read, strict=True) if not right)
    owned = sum(play is not None and play.player == ask.player for ask, play in laid)
    caught = any(play and play.verdict == "illegal" for ask, play in laid if ask.kind == "wrong card")
    accused = any(play and play.verdict == "illegal" for ask, play in laid if ask.kind != "wrong card")
    doubted = [ask.player for ask, play in laid if ask.kind == "wrong card" and play and play.verdict == "unsure"]
    wrong_card = "caught" if caught else "noticed, but not surely enough to call a foul" if doubted else "missed"
    fouls = "A good card was called a foul." if accused else f"The wrong card was {wrong_card}."
    total, right = spread.counted.total(), (spread.counted & Counter(spread.asked)).total()
    findings = (
        finding(
            "Reading these decks",
            all(read),
            f"{sum(read)} of {len(laid)} cards read right.{' Missed: ' + ', '.join(unread) + '.' if unread else ''}",
            _READING,
            "Teach the deck that was missed, in the Decks step, and lay cards inside the center.",
        ),
        finding(
            "Telling who played",
            owned == len(laid),
            f"{owned} of {len(laid)} cards given to the right player.",
            _FOLLOWING,
            "Sit further apart, or raise the camera until it sees everyone’s shoulders. Then find the seats again.",
        ),
        finding(
            "Catching fouls",
            caught and not accused,
            fouls,
            (*_READING, "rate"),
            f"Teach {doubted[0]}’s deck, in the Decks step, so that the referee is sure of its cards."
            if doubted
            else "Raise the camera, so that hands hide the piles for less time.",
        ),
        finding(
            "Counting cards",
            right == total == sum(spread.asked.values()),
            f"{total} of {sum(spread.asked.values())} cards found, {right} with the right owner.",
            () if spread.obstacle else _READING,
            spread.obstacle or "Spread the cards wider, so that half of each one shows.",
        ),
    )
    wider_view = next((one.text for one in advice if one.topic == "view" and not one.serious), None)
    changes = [
        *(one.text for one in advice if one.serious),
        *(one.change for one in findings if one.change),
        *(one.text for one in advice if one.text != wider_view),
    ]
    return RehearsalResult(
        findings, changes[0] if changes else None, not any(one.serious for one in advice), wider_view
    )
