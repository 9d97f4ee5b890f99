"""Holds the numbers that weigh one explanation of the sightings against another. `referee bench fit` tunes them.

A cost is minus the logarithm of a chance, so a step that costs 2.3 more is ten times less likely.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.vision.faces.labels import FRENCH_FACES, face_set_of

NEVER = 30.0


@dataclass(frozen=True)
class TrackWeights:
    """Sets the cost of dismissing a track as a misreading or a card in the air. The terms are summed."""

    seen: float = 1.0
    at_rest: float = 2.5  # once it has kept one pose for a while
    clear: float = 1.5  # if it ever showed with nothing on it
    let_go: float = 9.0  # once it has lain so for a while
    odd_size: float = 10.0  # subtracted for each card width by which it is too large or too small
    bare: float = 6.0  # the whole cost for a place that shows the table


@dataclass(frozen=True)
class StepCosts:
    """Sets the cost of each step on one kind of pile."""

    first: float  # a card that the rule does not foretell is laid on the bare table
    fit: float = NEVER  # the card that the rule allows is laid
    skip: float = NEVER  # a card is laid that skips one rank
    misfit: float = NEVER  # any other card is laid
    buried: float = NEVER  # play goes on over a misfit
    built_on_skip: float = NEVER  # play goes on from a card that skipped a rank
    run: float = NEVER  # several cards that fit come from another pile together
    unseen: float = NEVER  # for each card that comes or goes unread, given a second for each
    lift: float = NEVER  # the top card is taken off
    lift_loose: float = 0.5  # the same for a misfit, or for a card that was never let go
    put_back: float = NEVER  # the card that was last taken off comes back
    uncover: float = NEVER  # a card shows that lay beneath, and was not known
    remove: float = NEVER  # the whole pile goes
    nudge: float = 1.0  # the top card shows in another pose
    same_pose: float = 3.0  # taken off when a card shows again just as it lay, as no second copy would
    hurry: float = 2.0  # how steeply unseen steps grow costlier when there was little time for them
    out_of_place: float = 0.0  # more, if the next card does not lie where the lifted one did
    face_down: float = 0.0  # a hand comes to a pile that shows a back, and leaves it so
    brought: float = 0.0  # more, if a card that is uncovered had just been elsewhere, or here before
    from_nowhere: float = 0.0  # more, if a card that is laid was not seen to leave another pile
    to_nowhere: float = 0.0  # more, if a card that is lifted was not seen to land


@dataclass(frozen=True)
class OwnerWeights:
    """Sets the weight of each cue to who laid a card, on the scale of log-likelihoods."""

    hand: float = 1.5
    slow_hand: float = 0.2
    arm: float = 1.5
    path: float = 2.0
    source: float = 4.5  # the card had just left one of the player's piles
    hidden_source: float = -0.5  # their piles had not shown it, but the Nerts pile or the waste had been out of view
    no_source: float = -1.5  # their piles were in view, and had not shown it
    still_held: float = -5.0  # the player's only copy showed on their piles afterwards


@dataclass(frozen=True)
class Parameters:
    """Gathers the weights, and the step costs for each kind of pile."""

    tracks: TrackWeights = TrackWeights()
    owners: OwnerWeights = OwnerWeights()
    misread: float = 10.0  # the reader ruled out the true name of an ordinary card
    misread_number: float = 7.5  # or of a numbered one, which it reads less surely
    any_pile: StepCosts = StepCosts(first=7, misfit=2, lift=1, uncover=1, remove=2, nudge=0.5, to_nowhere=2.5)
    foundation: StepCosts = StepCosts(
        first=5.5,
        out_of_place=2,
        fit=0.5,
        skip=5,
        misfit=5.5,
        buried=3,
        built_on_skip=1,
        unseen=3,
        hurry=3,
        same_pose=4,
        lift=5.5,
        remove=4,
    )
    work_pile: StepCosts = StepCosts(
        first=0.5,
        fit=0.5,
        skip=5,
        misfit=5,
        buried=3,
        built_on_skip=4,
        run=2,
        unseen=3,
        lift=0,
        uncover=7,
        out_of_place=7,
        remove=1,
        from_nowhere=2,
        to_nowhere=2,
    )
    nerts_pile: StepCosts = StepCosts(
        first=4,
        misfit=3,
        unseen=4,
        hurry=3,
        lift=0,
        uncover=0,
        remove=3,
        put_back=1,
        face_down=4,
        brought=3,
        from_nowhere=8,
        to_nowhere=4,
    )
    waste: StepCosts = StepCosts(first=3, misfit=1, lift=0.5, uncover=2.5, remove=2, to_nowhere=2)

    def misread_in(self, cards: Sequence[str]) -> float:
        return self.misread if face_set_of(cards) is FRENCH_FACES else self.misread_number


PARAMETERS = Parameters()
