"""Where no look settles the matter, the likeliest count is still better than a hole. Every guess is left in doubt."""

import numpy as np

from referee.arrays import Array
from referee.vision.backs.claims import Claim, keys_of
from referee.vision.backs.covering import Cover
from referee.vision.backs.fitting import Fitter
from referee.vision.backs.maps import STRIDE
from referee.vision.backs.strips import is_rectangular

_ROOM_FOR_TWO = 0.68  # in card widths: twice the least that people are asked to show


def best_guesses(cover: Cover, fitter: Fitter) -> list[Claim]:
    topless = {claim for group in cover.topless() for claim in group}
    depths = {claim: _depth(claim) for claim in cover.kept if not claim.is_whole and claim not in topless}
    usual = float(np.median(list(depths.values()))) if len(depths) >= 4 else np.inf
    claims = []
    for claim in cover.kept:
        depth, all_over = depths.get(claim, 0), fitter.is_all_over(claim.fit.back)
        if depth < _ROOM_FOR_TWO or fitter.has_border(claim.fit.back):
            claims.append(claim)
        elif all_over and depth > 1.65 * usual:  # its pattern can't tell, so the rest of the spreading must
            claims += _halves(claim)
        else:
            claims.append(claim.part(claim.cells) if all_over or depth > 1.55 * usual else claim)
    return claims + [claim for cells in cover.left_over for claim in _left_over_cards(cells, cover)]


def _depth(claim: Claim) -> float:
    """How far the next card was moved on from this one, in card widths."""
    width, area = claim.size[2], len(claim.cells) * STRIDE**2
    if not is_rectangular(claim.strip()):
        return 1.1 * claim.showing
    across = _sides(claim)[1]
    return area / float(np.hypot(*across)) / width


def _sides(claim: Claim) -> list[Array]:
    """Of the card: first the one that the next card cuts short, and then the one that shows whole."""
    sides = claim.fit.corners[[1, 3]] - claim.fit.corners[0]
    return sorted(sides, key=lambda side: float(np.ptp(np.percentile(claim.points @ side, (5, 95))) / (side @ side)))


def _halves(claim: Claim) -> list[Claim]:
    onward = _sides(claim)[0]
    first = claim.points @ onward < np.median(claim.points @ onward)
    return [claim.part(claim.cells[first]), claim.part(claim.cells[~first])]


def _left_over_cards(cells: Array, cover: Cover) -> list[Claim]:
    """What is left of claims that lost to their neighbours, where that is enough to be a card."""
    free, cards = set(keys_of(cells)), []
    for claim in sorted(
        (one for one in cover.claims if one.seen.is_back > 0.8 and one.keys & free), key=lambda one: -one.merit
    ):
        own = claim.cells[[key in free for key in keys_of(claim.cells)]]
        if len(own) / len(claim.cells) * claim.showing > 0.19 and claim.trust > 0.3:
            cards.append(claim.part(own))
            free -= claim.keys
    return cards
