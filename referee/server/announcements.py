"""Works out what the referee has to say now. An announcement is listed only for as long as it is true."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from zlib import crc32

from referee.game.plays import RuledPlay
from referee.game.sheet import Sheet
from referee.game.standings import Game, Round
from referee.game.words import question_words, top_card
from referee.rules.cards import spoken
from referee.rules.house import HouseRules
from referee.server.countdown import Timing
from referee.server.formats.results import listed, wins

_MOST_NAMED = 3  # more leaders than this are only counted


@dataclass(frozen=True)
class Announcement:
    """Holds one thing to say, and to show."""

    key: str  # the same for as long as it is the same news, which is said once
    text: str


def announcements(game: Game, sheet: Sheet, timing: Timing) -> list[Announcement]:
    """Returns what is worth saying of the game and its open round, the most urgent first."""
    if game.winners:
        return [*_of_the_last_round(game), Announcement(f"{game.id} {_mark(game.winners)}", _the_win(game))]
    challenges = {f"challenge {each.id}": "There is a challenge." for each in sheet.challenges if not each.settled}
    if sheet.being_scored:
        news = challenges | dict(_after_play(sheet, timing))
    elif sheet.phase == "playing":
        news = alerts(sheet, timing) | dict(_other_fouls(sheet)) | challenges
    else:
        return [*_of_the_last_round(game), *_for_the_sheet(sheet, challenges)]
    return _for_the_sheet(sheet, news)


def alerts(sheet: Sheet, timing: Timing) -> dict[str, str]:
    """Returns the words for whatever holds up play, by key: each wrong card that lies there, and a stuck table."""
    said = {f"foul {play.id}": _wrong_card(sheet, play) for play in sheet.plays if play.id in timing.wrong_cards}
    return said | ({f"stuck {timing.stuck}": remedy(sheet.table.rules, timing)} if timing.stuck else {})


def remedy(rules: HouseRules, timing: Timing) -> str:
    """Returns what a stuck table should do. Moving a card helps only a stock that is turned in threes."""
    if rules.stock_turn != 3:
        return "Stuck? If nobody can play, end the round."
    if timing.stuck and timing.stuck[1] > 1:
        return "Still stuck? Move one more card to the bottom, or end the round."
    return f"Stuck? Everyone turn over your {rules.card_game.waste_name}, and move the top card to the bottom."


def late_cards(sheet: Sheet) -> list[RuledPlay]:
    """Returns the cards that surely landed after the call, and so don't count."""
    late = (play for play in sheet.plays if play.late and play.late_chance is None)
    return [play for play in late if play.lies_there and not (play.counts or play.voided)]


def lateness_question(sheet: Sheet) -> str | None:
    """Returns the question to ask in place of the first, if that turns on whether a card landed in time."""
    asked = [(each.player, each.about) for each in sheet.questions[:1]]
    close = (play for play in sheet.plays if play.late_chance and play.point_chance)
    play = next((play for play in close if (play.player, "center") in asked), None)
    return f"Did {play.player}’s {spoken(play.card)} land too late?" if play else None


def _for_the_sheet(sheet: Sheet, news: Mapping[str, str]) -> list[Announcement]:
    """Keys the news by its round. After a false call, the round's end is news again."""
    return [Announcement(f"{sheet.key} {sheet.said.false_calls.total()} {key}", text) for key, text in news.items()]


def _wrong_card(sheet: Sheet, play: RuledPlay) -> str:
    top = top_card(sheet.plays, play.pile)
    return f"Wrong card on the {spoken(top)} pile." if top else f"The {spoken(play.card)} can’t start a pile."


def _other_fouls(sheet: Sheet) -> Iterator[tuple[str, str]]:
    """Yields the fouls that only a house rule calls, which name nobody either."""
    rules = sheet.table.rules
    for play in (play for play in sheet.plays if play.is_foul and play.by_house_rule and not play.ruled):
        yield f"foul {play.id}", f"The {spoken(play.card)} is a foul: {play.reason}."
    for foul in sheet.work_fouls if rules.judges_work_piles else ():
        yield f"work foul {foul.id}", f"Wrong card on a {rules.card_game.work_pile_name}: the {spoken(foul.card)}."


def _after_play(sheet: Sheet, timing: Timing) -> Iterator[tuple[str, str]]:
    if late := late_cards(sheet):
        what = f"The {spoken(late[0].card)}" if len(late) == 1 else f"{len(late)} cards"
        yield f"late {_mark([play.id for play in late])}", f"{what} came too late."
    if sheet.questions and timing.laying_out:
        yield "lay out", "Show your cards to the camera."
    elif timing.asking and (question := lateness_question(sheet)):
        yield _mark(question), question
    elif sheet.questions and timing.asking and sheet.outcome.watched:
        asked = sheet.questions[0]
        options = f" {' or '.join(map(str, sorted(asked.options)))}?" if len(asked.options) == 2 else ""
        yield f"{_mark(asked.player)} {asked.about}", f"{asked.player}, {question_words(sheet, asked)}{options}"
    elif sheet.possible_callers and timing.asking:
        yield "caller", f"Who called {sheet.table.rules.card_game.call}?"


def _of_the_last_round(game: Game) -> Iterator[Announcement]:
    """Yields its scores once it is saved, then who leads and whose deal has changed. A correction is news again."""
    if not (game.rounds and (last := game.rounds[-1]).result.accepted) or game.totals_only:
        return
    key = f"{last.key} {_mark(list(last.result.scores.values()))}"
    yield Announcement(f"{key} scores", f"Round {last.number}. {_scores(last)}.")
    if not (game.winners or game.unsettled):
        yield Announcement(f"{key} lead", _the_lead(game))
        before, now = (game.pile_sizes(number, game.table) for number in (last.number, game.open_number))
        if changed := [f"{name} deals {cards}" for name, cards in now.items() if cards != before[name]]:
            yield Announcement(f"{key} deal", f"{listed(changed)}.")


def _scores(played: Round) -> str:
    known = [(name, points) for name, points in played.result.scores.items() if points is not None]
    best_first = sorted(known, key=lambda pair: -pair[1])
    said = [f"{name}, {'about ' * (name in played.result.unsure)}{_number(points)}" for name, points in best_first]
    return ". ".join([*said, *([f"Still to come: {listed(played.pending)}"] if played.pending else [])])


def _the_lead(game: Game) -> str:
    leaders, total = game.leaders, _number(game.totals[game.leaders[0]])
    lead = f"{_who(leaders)} {'leads' if len(leaders) == 1 else 'lead'} with {total}."
    return f"{lead} One more round decides it." if game.tie_break else lead


def _the_win(game: Game) -> str:
    return f"{_who(game.winners)} {wins(game)}{'' if game.winners[1:] else ' the game'}!"


def _who(names: list[str]) -> str:
    return listed(names) if len(names) <= _MOST_NAMED else f"{len(names)} players"


def _number(points: int) -> str:
    """Spells out the minus, which some voices skip."""
    return str(points).replace("-", "minus ")


def _mark(news: object) -> str:
    return f"{crc32(ascii(news).encode()):08x}"
