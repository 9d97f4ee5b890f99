"""Finds which of a file's rounds the scorebook already has, which it has with other scores, and which are new.

A spreadsheet's rounds have no ids, so each of its games is lined up with the stored ones, as two texts are in a diff.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from referee.game.events import RoundScored
from referee.game.standings import Game
from referee.store.regulars import Regulars
from referee.store.scorebook import Scorebook
from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.past import IMPORTER, PastGame, PastRound, day_of

FROM_A_SPREADSHEET = "s"  # begins the id of a game that came from one
_SAME = {"corrects": "That game, corrected", "adds": "More rounds of that game", "new": "Another game"}

Scores = frozenset[tuple[str, int | None]]


@dataclass
class Addition:
    """Says which rounds of a file's game are new, which correct stored ones, and which stored game they join."""

    game: PastGame  # under the names that its players have today
    new: list[int]  # indices into its rounds
    corrects: dict[str, PastRound] = field(default_factory=dict)  # by the key of a round in the book
    joins: Game | None = None  # the game that already holds its other rounds


@dataclass
class _StoredGame:
    """Holds a stored game, with every set of scores that a file could know each of its rounds by."""

    game: Game
    rounds: dict[str, list[Scores]]  # by key; a round leaves once it has been matched
    imported: set[str]  # the keys of those that a spreadsheet may correct


def plan(book: Scorebook, games: list[PastGame], choices: ImportChoices) -> list[Addition]:
    """Returns what each game would add to the book, and asks where a game may or may not be one that is there."""
    names, stored = Regulars(book).current_names(), [_stored_game(book, game) for game in book.games()]
    additions = [Addition(_under_current_names(game, names), list(range(len(game.rounds)))) for game in games]
    played, holders = book.last_played(), defaultdict[object, list[int]](list)
    for at, kept in enumerate(stored):
        days = {day_of(kept.game.created), day_of(played.get(kept.game.id, kept.game.created))}
        rows = {scores for versions in kept.rounds.values() for scores in versions}
        cells = {cell for row in rows for cell in row if len(kept.rounds) == 1}  # its one row may have been corrected
        for mark in (kept.game.id, *days, *rows, *cells):
            holders[mark].append(at)
    pairs = []
    for each in additions:
        shared = Counter(at for played in each.game.rounds for at in holders[_likeness(played.scores)])
        that_day = set(holders[each.game.day])
        similar = {at for cell in _likeness(each.game.rounds[0].scores) for at in holders[cell]}
        near = shared.keys() | (that_day if each.game.at else that_day & similar)
        pairs += [(at not in that_day, -shared[at], each, stored[at]) for at in holders[each.game.id or ""] or near]
    seen_before = any(shared and not other_day for other_day, shared, _, _ in pairs)
    for other_day, _, each, kept in sorted(pairs, key=lambda pair: pair[:2]):
        has_other_id = each.game.id and kept.game.id[0] != FROM_A_SPREADSHEET
        if each.game.id == kept.game.id or (each.new and kept.rounds and not has_other_id):
            _line_up(each, kept, choices, same_day=not other_day, seen_before=seen_before)
    joined = {each.joins.id: each.game.day for each in additions if each.joins}
    lacked = {kept.game.id: sum(bool(kept.game.results[key]) for key in kept.rounds) for kept in stored}
    left = [f"{lacked[game]} of {day or 'no date'}" for game, day in joined.items() if lacked[game]]
    choices.note_each("Rounds that are here and not in this file stay as they are", left)
    return additions


def _stored_game(book: Scorebook, game: Game) -> _StoredGame:
    kept = _StoredGame(game, {}, set())
    for entry in book.history(game.id):
        if not isinstance(event := entry.event, RoundScored):
            continue
        if entry.author == IMPORTER:  # what an import last said of a round replaces all that came before
            kept.rounds[event.key] = []
            kept.imported.add(event.key)
        if event.result:
            kept.rounds.setdefault(event.key, []).append(_likeness(event.result.scores))
        else:
            kept.imported.discard(event.key)
    kept.rounds = {key: versions for key, versions in kept.rounds.items() if versions}
    return kept


def _line_up(each: Addition, kept: _StoredGame, choices: ImportChoices, *, same_day: bool, seen_before: bool) -> None:
    """Takes the rounds that the two have in common out of both, if they are the same game."""
    game, keys = each.game, list(kept.rounds)
    ours = [_likeness(game.rounds[at].scores) for at in each.new]
    wanted = set(ours)
    theirs = [next((scores for scores in own if scores in wanted), own[-1]) for own in kept.rounds.values()]
    pairs, run = _pairs(ours, theirs)
    equal = {i for i, j in pairs.items() if ours[i] == theirs[j]}
    alike = {i for i, j in pairs.items() if ours[i] & theirs[j] and len(ours[i] ^ theirs[j]) <= 2}  # but for one cell
    shorter = min(len(ours), len(theirs))
    covered, anchored = len(alike | equal) == shorter, run > 1 or (0 in alike | equal and pairs[0] == 0)
    if game.id == kept.game.id:
        sure = maybe = True
    elif not same_day:
        sure, maybe = False, covered and anchored and len(equal) > 1 + (len(ours) != len(theirs))
    elif game.at:
        sure, maybe = covered and (bool(equal) or seen_before), covered or bool(equal)
    else:
        sure = ours == theirs or (covered and anchored and len(equal) > 1)
        maybe = sure or (anchored and (covered or 2 * len(equal) > shorter > 2) and (bool(equal) or seen_before))
    if not maybe:
        return
    said = "corrects"
    if not game.exported and (not sure or len(equal) < shorter):
        place, totals = game.rounds[each.new[0]].place, ", ".join(f"{n} {t}" for _, n, t in kept.game.ranking)
        ask = f"the game at line {place} is like one that is here ({day_of(kept.game.created) or 'no date'}: {totals})."
        label, proposal = f"The game at line {place} is", "corrects" if covered else "new"
        said = choices.choose(f"same:{place}", label, _SAME, proposal, "" if sure else f"{ask} Which is it?")
    if said == "new" or (game.exported and not sure):
        return
    known = {i: j for i, j in pairs.items() if i in equal or (i in alike if game.exported else said == "corrects")}
    for i, j in known.items():
        if i not in equal and keys[j] in kept.imported and not game.exported and kept.game.id[0] == FROM_A_SPREADSHEET:
            each.corrects[keys[j]] = game.rounds[each.new[i]]
        elif i not in equal:
            choices.notes.append(f"Round {each.new[i] + 1} of {game.day or 'a game'} keeps the scores it has here.")
        del kept.rounds[keys[j]]
    each.new = [at for i, at in enumerate(each.new) if i not in known]
    if game.exported or kept.game.id[0] == FROM_A_SPREADSHEET:
        each.joins = kept.game


def _pairs(ours: list[Scores], theirs: list[Scores]) -> tuple[dict[int, int], int]:
    """Returns the index of each round's counterpart, and the length of the longest run of equal rounds."""
    diff = SequenceMatcher(None, ours, theirs)
    blocks = [zip(range(i, end), range(j, stop), strict=False) for _, i, end, j, stop in diff.get_opcodes()]
    in_place = {i: j for block in blocks for i, j in block}
    pairs = {i: j for i, j in in_place.items() if ours[i] == theirs[j]}
    moved = defaultdict[Scores, list[int]](list)  # as when a spreadsheet has been sorted
    for j in sorted(set(range(len(theirs))) - set(pairs.values())):
        moved[theirs[j]].append(j)
    pairs |= {i: moved[scores].pop() for i, scores in enumerate(ours) if i not in pairs and moved[scores]}
    taken, run = set(pairs.values()), max(block.size for block in diff.get_matching_blocks())
    return {i: j for i, j in in_place.items() if j not in taken} | pairs, run


def _likeness(scores: Mapping[str, int | None]) -> Scores:
    return frozenset((name.casefold(), points) for name, points in scores.items())


def _under_current_names(game: PastGame, names: Mapping[str, str]) -> PastGame:
    """Returns the game with each player under today's name, and spelt one way throughout."""
    spellings = {name.casefold(): name for name in reversed(game.names)}
    known = {name: names.get(name.casefold(), spellings[name.casefold()]) for name in game.names}
    for played in game.rounds:
        if len({known[name].casefold() for name in played.names}) < len(played.names):
            merged = {name.casefold() for name in played.names}  # one person here, but two in this file
            known |= {name: spellings[name.casefold()] for name in known if name.casefold() in merged}
    rounds = [
        replace(
            played,
            scores={known[name]: points for name, points in played.scores.items()},
            callers=tuple(known[name] for name in played.callers),
            counts={known[name]: each for name, each in played.counts.items()},
            out=tuple(known[name] for name in played.out),
            unsure=tuple(known[name] for name in played.unsure),
        )
        for played in game.rounds
    ]
    return replace(
        game,
        rounds=rounds,
        winners=tuple(known.get(name, name) for name in game.winners),
        adjustments=[replace(each, player=known.get(each.player, each.player)) for each in game.adjustments],
        partners={known.get(team, team): partners for team, partners in game.partners.items()},
    )
