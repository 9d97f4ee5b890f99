"""Where no look settles the matter, the likeliest count is still better than a hole. Every guess is left in doubt."""

from statistics import median

from referee.arrays import Array
from referee.vision.backs.claims import Claim
from referee.vision.backs.covering import Cover
from referee.vision.backs.strips import keys_of


def best_guesses(cover: Cover) -> list[Claim]:
    claims = []
    for claim in cover.kept:
        ruling = cover.rulings[claim]
        claims += (
            [claim.part(cells) for cells in claim.halves()]
            if ruling.more > ruling.one_card + ruling.part and claim.showing > 0.45
            else [claim]
        )
    steps = [one.showing for one in cover.kept if not one.is_whole]
    least = 0.6 * median(steps) if len(steps) > 3 else 0.19
    return claims + [claim for cells in cover.left_over for claim in _left_over_cards(cells, cover, least)]


def _left_over_cards(cells: Array, cover: Cover, least: float) -> list[Claim]:
    """What is left of claims that lost to their neighbours, where that is at `least` such a share of a card."""
    free, cards = set(keys_of(cells)), []
    losers = [one for one, ruling in cover.rulings.items() if ruling.no_card < 0.2 and one.keys & free]
    for claim in sorted(losers, key=lambda one: -cover.rulings[one].one_card):
        own = claim.cells[[key in free for key in keys_of(claim.cells)]]
        if len(own) / len(claim.cells) * claim.showing > least:
            cards.append(claim.part(own))
            free -= claim.keys
    return cards
