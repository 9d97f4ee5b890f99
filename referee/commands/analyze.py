"""Defines `referee analyze`, which referees a recording and prints its plays and scores."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from referee.commands.terminal import note, print_rows, progress_bar

if TYPE_CHECKING:
    from referee.capture.video import VideoFile
    from referee.game.sheet import Sheet
    from referee.live.recorded import RecordedRound
    from referee.rules.table import Table

_NO_PLAYS = "No plays were found. A round starts when a foundation is begun in the center, seen from overhead."


def analyze(
    videos: Annotated[
        list[Path],
        typer.Argument(
            metavar="VIDEO...", help="A recording from overhead (MP4, MOV, WebM and the like), or its files in order."
        ),
    ],
    table_file: Annotated[
        Path | None, typer.Option("--table", help="The table file. Without one, plays are found but not who made them.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(help="Add the rounds and their video to the game in this folder, for review.")
    ] = None,
    split: Annotated[bool, typer.Option("--rounds", help="The recording holds several rounds: split it.")] = False,
    mirrored: Annotated[bool, typer.Option("--mirrored", help="Flip a recording that is mirrored.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Referee a recording: the piles, every play and foul, and each player's numbers."""
    from referee.capture.photos import load_photo
    from referee.capture.split_video import open_recording
    from referee.game.public import analysis_json
    from referee.live.recorded import referee_rounds
    from referee.pipeline import Pipeline
    from referee.rules.table import Table
    from referee.store.table_file import load_table
    from referee.vision.mirror import looks_mirrored

    table = load_table(table_file) if table_file else Table()
    for back in filter(None, (player.back for player in table.players)):
        load_photo(back)  # a bad one is better heard of now than when the count fails
    recording, video = open_recording(videos, mirrored=mirrored), videos[0]
    card_width_px = None
    with progress_bar(video.name) as show:

        def progress(t: float) -> None:
            show(t / recording.duration if recording.duration else 0.0, f"{t:.0f} s")

        if data is None:
            pipeline = Pipeline(table)
            rounds = referee_rounds(recording, pipeline, progress, split=split)
            card_width_px = pipeline.card_width_px
        else:
            rounds = _add_to_game(recording, table, data, progress, split=split)
    if recording.warning:
        note(f"warning: {recording.warning}")
    cards = table.rules.card_game.deck.cards
    if (data or card_width_px) and looks_mirrored(recording.first.rgb(), card_width_px, cards):
        note(f"warning: {video}: the cards look mirrored; try again {'without' if mirrored else 'with'} --mirrored")
    for trouble in {each.report.tally.trouble for each in rounds if each.report.tally} - {None}:
        note(f"warning: {trouble}")
    listed = split and (as_json or any(each.happened for each in rounds))
    shown = [each for each in rounds if each.happened] if listed else rounds[:1]
    sheets = _sheets(shown, table)
    results = [analysis_json(sheet, played.origin_s) for sheet, played in zip(sheets, shown, strict=True)]
    if as_json:
        print(json.dumps({"rounds": results} if listed else results[0]))
    for number, (result, sheet) in enumerate([] if as_json else zip(results, sheets, strict=True), 1):
        if listed:
            print(f"Round {number}" + ("" if result["started"] is None else f", from {result['started']:.0f} s"))
        _print_tables(result, sheet)
    if not split and (followed := rounds[0].report.followed) is not None:
        note(f"warning: {video}: another round begins at {followed:.0f} s; add --rounds to referee them all")


def _add_to_game(
    video: "VideoFile",
    table: "Table",
    data: Path,
    progress: Callable[[float], None],
    *,
    split: bool,
) -> list["RecordedRound"]:
    from referee.capture.recording.library import VideoLibrary
    from referee.live.referees import make_pipeline
    from referee.server.review.adding import Adder
    from referee.store.scorebook import HOST, Scorebook

    with Scorebook(data) as book:
        adder = Adder(book, VideoLibrary(book.folder.video))
        if interrupted := adder.tidy():
            note(f"warning: {interrupted} was interrupted last time, and added no round")
        added = adder.add(
            video, partial(make_pipeline, table, taught=book.folder.taught), table, HOST, progress, split=split
        )
    if added.trouble:
        note(f"warning: {added.trouble}")
    if not added.numbers:
        note(f"warning: {video.name}: no plays were found in it, so no round was added")
    else:
        first, last = added.numbers[0], added.numbers[-1]
        which = f"round {first}" if first == last else f"rounds {first} to {last}"
        note(f'Added as {which}. To review: referee serve --data "{data}"')
    return added.rounds


def _sheets(rounds: list["RecordedRound"], table: "Table") -> list["Sheet"]:
    """Returns each round's score sheet, so that a card counts, and watching earns trust, as on game night."""
    from referee.game.sheet import Sheet

    sheets: list[Sheet] = []
    for played in rounds:
        history = [right for sheet in sheets if (right := sheet.outcome.watching_right) is not None]
        sheets.append(Sheet.of_report(table, played.report, history))
    return sheets


def _print_tables(result: dict[str, Any], sheet: "Sheet") -> None:
    plays, tally, game = result["plays"], result["tally"], sheet.table.rules.card_game
    if not plays:
        print(_NO_PLAYS)
    else:
        piles = [(pile["id"], " ".join(pile["cards"])) for pile in result["piles"] if pile["cards"]]
        print_rows(("Pile", "Cards, bottom to top"), piles, "Foundations")
    flagged = [
        (f"{play['t']:.1f} s", play["pile"], play["card"], play["player"] or "?", play["verdict"], _remark(play))
        for play in plays
        if play["verdict"] != "legal" or _remark(play)
    ]
    if flagged:
        print_rows(("Time", "Pile", "Card", "Player", "Verdict", "Why"), flagged, "Worth a look")
    if work_fouls := [(f"{f['t']:.1f} s", f["player"], f["card"], f["on"]) for f in result["work_fouls"]]:
        print_rows(("Time", "Player", "Card", "Laid on"), work_fouls, f"Fouls on a {game.work_pile_name}")
    counts = [(name, count, tally["center"][name] if tally else "–") for name, count in result["center"].items()]
    if result["unattributed"] or (tally and tally["unknown"]):
        counts.append(("(unknown)", result["unattributed"], tally["unknown"] if tally else "–"))
    if counts and (plays or tally):
        print_rows(("Player", "Estimated from play", "Counted from backs"), counts, "Cards in the center")
    if result["result"] and (plays or tally):
        _print_result(result, sheet)


def _print_result(result: dict[str, Any], sheet: "Sheet") -> None:
    """Prints what would be recorded with nobody touching anything, and what would be asked."""
    rows = [
        (
            name,
            *("?" if each[key] is None else each[key] for key in ("center", "left")),
            "yes" if each["sure"] else "no",
        )
        for name, each in result["result"].items()
    ]
    print_rows(
        ("Player", "In the center", f"Left in the {sheet.table.rules.card_game.pile_name}", "Sure"), rows, "Result"
    )
    if result["caller"]:
        print(f"{result['caller']} went out.")
    if (called_s := result["called"]) is not None:
        guessed = f"The call was not heard, so its time is a guess: about {called_s:.0f} s."
        print(f"The call was heard at {called_s:.2f} s." if result["heard"] else guessed)
    for line in (*sheet.outcome.notes, *(f"Ask {question}" for question in sheet.questions)):
        print(line)


def _remark(play: dict[str, Any]) -> str:
    taken_back = play["withdrawn"] and "taken back" not in (play["reason"] or "")
    late = "perhaps after the call" if play["late_chance"] else "after the call" if play["late"] else None
    remarks = [play["reason"], "taken back" if taken_back else None, late]
    return "; ".join(filter(None, remarks))
