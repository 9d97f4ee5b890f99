"""Where no look settles the matter, the likeliest count is still better than a hole. Every guess is left in doubt."""

from referee.arrays import Array
from referee.vision.backs.claims import Claim
from referee.vision.backs.covering import Cover
from referee.vision.backs.ribbons import runs_through, usual_step
from referee.vision.backs.strips import keys_around, keys_of


def best_guesses(cover: Cover) -> list[Claim]:
    usual, claims = usual_step(cover.kept), []
    for claim in cover.kept:
        ruling, all_over = cover.rulings[claim], cover.claimant.fitter.is_all_over(claim.fit.back)
        seems_two = ruling.more > ruling.one_card + ruling.part
        onward = runs_through(claim, cover.kept) if claim.is_whole and (seems_two or all_over) else None
        if onward is not None or (seems_two and not claim.is_whole and claim.step > 1.4 * usual):
            claims += [claim.part(cells) for cells in claim.halves(onward)]
        elif claim.step > 0.45 * usual or ruling.one_card > 0.9 or claim.trust > 0.5:
            claims.append(claim)
    return claims + [claim for cells in cover.left_over for claim in _left_over_cards(cells, cover, usual)]


def _left_over_cards(cells: Array, cover: Cover, usual: float) -> list[Claim]:
    """What is left of claims that lost, where that is enough for a card. Less will do if one seemed to hold two."""
    free, cards = set(keys_of(cells)), []
    losers = [one for one, ruling in cover.rulings.items() if ruling.no_card < 0.2 and one.keys & free]
    for claim in sorted(losers, key=lambda one: -len(one.keys & free)):
        own = claim.cells[[key in free for key in keys_of(claim.cells)]]
        least = (0.4 if cover.rulings[claim].more > 0.2 else 0.58) * usual
        if len(own) / len(claim.cells) * claim.step > least and not _completes(claim.part(own), cover, usual):
            cards.append(claim.part(own))
            free -= claim.keys
    return cards


def _completes(piece: Claim, cover: Cover, usual: float) -> bool:
    """With the card of its deck that it lies against, it is hardly deeper than one."""
    around = keys_around(piece.cells)
    beside = [one for one in cover.kept if one.fit.back == piece.fit.back and len(around & one.keys) > 8]
    return any(piece.step + one.step < 1.35 * usual for one in beside)
