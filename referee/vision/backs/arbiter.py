"""The arbiter: of claims that disagree about the same cells, it says which most likely hold one card each."""

from dataclasses import dataclass

from referee.vision.backs.case import Clerk
from referee.vision.backs.claims import Claim
from referee.vision.models import load_model

ONE_CARD, PART, MORE, NO_CARD = range(4)


@dataclass(frozen=True)
class Ruling:
    """The chances of what a claim holds, which add up to 1."""

    one_card: float
    part: float
    more: float
    no_card: float


def rule_on(claims: list[Claim], clerk: Clerk) -> dict[Claim, Ruling]:
    if not claims:
        return {}
    (chances,) = load_model("arbiter").run(vars(clerk.case(claims)))
    return {claim: Ruling(*row) for claim, row in zip(claims, chances.tolist(), strict=True)}
