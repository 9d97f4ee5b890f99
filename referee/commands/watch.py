"""Defines `referee watch`, which lists what happened to the cards in a recording."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from referee.commands.terminal import note, print_rows, progress_bar
from referee.errors import BadFile
from referee.rules.games import GameKey


def watch(
    video: Annotated[Path, typer.Argument(help="A recording of cards on a table, in any game or none.")],
    table_file: Annotated[
        Path | None, typer.Option("--table", help="The table file. Its seats say whose hand moved a card.")
    ] = None,
    game: Annotated[GameKey | None, typer.Option(help="Whose cards these are, if not the table file's.")] = None,
    draw: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an MP4 with the moves marked.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Say what physically happened to the cards: which were laid, slid, uncovered and lifted. It knows no rules."""
    from referee.capture.frames import Frame
    from referee.capture.video import VideoFile
    from referee.commands.drawing import draw_moves
    from referee.pipeline import watch_table
    from referee.rules.games import GAMES
    from referee.rules.table import Table
    from referee.store.table_file import load_table
    from referee.tracking.moves import list_moves

    table = load_table(table_file) if table_file else Table()
    recording = VideoFile(video)
    if draw and draw.exists() and draw.samefile(video):
        raise BadFile(draw, "this is the recording itself; name another file to draw in")
    if draw and (draw.is_dir() or not draw.parent.is_dir()):
        raise BadFile(draw, "this is a folder, not a file" if draw.is_dir() else "its folder does not exist")
    with progress_bar(video.name) as show:

        def frames() -> Iterator[Frame]:
            for frame in recording:
                yield frame
                show(frame.t / recording.duration if recording.duration else 0.0, f"{frame.t:.0f} s")

        record = watch_table(frames(), table, (GAMES[game] if game else table.rules.card_game).deck.cards)
    if recording.warning:
        note(f"warning: {recording.warning}")
    moves, rows = list_moves(record, table), []
    for move in moves:
        x, y = record.point_at(move.t, move.pose.place)
        rows.append((round(move.t, 2), move.kind, move.card, round(x, 4), round(y, 4), move.on, move.player))
    if draw:
        draw_moves(recording, moves, record, draw)
    if as_json:
        keys = ("t", "kind", "card", "x", "y", "on", "player")
        print(json.dumps({"moves": [dict(zip(keys, row, strict=True)) for row in rows]}))
    elif rows:
        lines = [
            (f"{t:.1f} s", card, kind, on or "", f"{x:.0%}, {y:.0%}", by or "") for t, kind, card, x, y, on, by in rows
        ]
        print_rows(("Time", "Card", "Was", "On", "Across, down", "By"), lines)
    else:
        print("No face-up card was seen to lie on the table.")
