"""Reads and writes table files."""

import hashlib
import json
import re
import tomllib
import unicodedata
from pathlib import Path, PureWindowsPath
from typing import Any

import tomli_w
from pydantic import BaseModel, ValidationError

from referee.errors import BadFile, require_file
from referee.rules.house import HouseRules
from referee.rules.table import EVERYWHERE, Player, Table
from referee.rules.validation import first_problem, nearest

MAX_BYTES = 1_000_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]  # with more, Søren comes out garbled
_QUOTED_BACK = re.compile(r'(\bback\s*=\s*)"([^"\r\n]*)"')
_CURLY_VALUE = re.compile(r"^(\s*\w+\s*=\s*)[“”„\u2018]([^\r\n\"]*)[”“’]", re.MULTILINE)


def load_table(path: Path) -> Table:
    """Returns a table file's table. Each `back` is a full path, which need not exist: see require_backs."""
    if require_file(path) > MAX_BYTES:
        raise BadFile(path, f"too large for a table file (the limit is {MAX_BYTES // 1_000_000} MB)")
    try:
        settings = tomllib.loads(_as_toml(decode_text(path.read_bytes(), path)))
    except (ValueError, RecursionError) as error:
        raise BadFile(path, f"not valid TOML: {error}") from None
    _refuse_unknown_keys(path, settings)
    rules = settings.get("rules")
    if isinstance(rules, dict) and "rounds" in rules and "target" not in rules:
        rules.setdefault("ends", "rounds")
    for player in _sections(settings.get("players")):
        if isinstance(player.get("back"), str):
            player["back"] = _locate(path.resolve().parent, player["back"])
    try:
        return Table.model_validate(settings)
    except ValidationError as error:
        raise BadFile(path, first_problem(error)) from None


def decode_text(data: bytes, name: Path | str) -> str:
    """Returns a file's text, however an editor saved it, and without any byte-order mark."""
    import chardet

    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))["encoding"]
    if encoding is None:
        raise BadFile(name, "this is not a text file")
    return data.decode(encoding)


def require_backs(path: Path, table: Table) -> dict[str, Path]:
    """Returns the path of every player's back, or raises `BadFile` if any is missing."""
    if not table.players:
        raise BadFile(path, "it lists no players")
    for player in table.players:
        if player.back is None:
            raise BadFile(path, f"{player.name} has no `back`, so their cards can't be counted")
        require_file(player.back)
    return {player.name: player.back for player in table.players if player.back}


def format_table(table: Table) -> str:
    """Returns the text of a table file, leaving out defaults. Each `back` is written as it is given."""
    rules, players = _written(table)
    settings = {"center": table.center if table.center != EVERYWHERE else (), "rules": rules}
    # One section at a time, or short players would be written as inline tables, which are harder to edit.
    sections = [tomli_w.dumps({key: value for key, value in settings.items() if value})]
    return "\n".join(filter(None, [*sections, *(f"[[players]]\n{tomli_w.dumps(player)}" for player in players)]))


def fingerprint(table: Table) -> str:
    """Returns a hash of a table. It is stored, so the hashed text must never change its form."""
    rules, players = _written(table)
    lines = [] if table.center == EVERYWHERE else [f"center = {json.dumps(table.center)}", ""]
    for heading, settings in [*([("[rules]", rules)] if rules else []), *(("[[players]]", each) for each in players)]:
        lines += [heading, *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()), ""]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _written(table: Table) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Returns the rules and the players to write, without the values that are defaults."""
    usual = HouseRules(game=table.rules.game).model_dump() | {"game": HouseRules().game}
    rules = {key: value for key, value in table.rules.model_dump().items() if value != usual[key]}
    if "rounds" in rules:
        rules["ends"] = table.rules.ends
    return rules, [
        player.model_dump(exclude_defaults=True) | ({"back": player.back.as_posix()} if player.back else {})
        for player in table.players
    ]


def _as_toml(text: str) -> str:
    """Undoes what editors and pasting do, where the meaning is plain."""
    text = "\n".join(re.split(r"\r\n?", text)).replace("\N{NO-BREAK SPACE}", " ")
    text = _CURLY_VALUE.sub(r'\1"\2"', text)
    # TOML would read the \n of "backs\north.jpg" as a new line. Only \uXXXX is still taken as an escape.
    return _QUOTED_BACK.sub(lambda m: m[1] + '"' + re.sub(r"\\\\|\\(?!u[0-9a-fA-F]{4})", "/", m[2]) + '"', text)


def _locate(folder: Path, written: str) -> Path:
    """Returns the full path of a back, which may have been written on another system."""
    path = folder / written.replace("\\", "/")
    if PureWindowsPath(written).drive and not _exists(path):
        parts = PureWindowsPath(written).parts[1:]
        moved = (_respelled(folder, parts[start:]) for start in range(len(parts)))
        return next(filter(None, moved), path)
    return path if _exists(path) else _respelled(folder, PureWindowsPath(written).parts) or path


def _respelled(folder: Path, parts: tuple[str, ...]) -> Path | None:
    """Returns the file at these parts of a path, whatever their case and the form of their accents, or None."""

    def folded(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    try:
        for part in parts:
            folder = next(entry for entry in folder.iterdir() if folded(entry.name) == folded(part))
    except (OSError, StopIteration):
        return None
    return folder


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False


def _sections(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _refuse_unknown_keys(path: Path, settings: dict[str, Any]) -> None:
    homes: dict[str, type[BaseModel]] = {"at the top": Table, "under [rules]": HouseRules, "under [[players]]": Player}
    written = [("at the top", settings)]
    written += [("under [rules]", rules) for rules in _sections([settings.get("rules")])]
    written += [("under [[players]]", player) for player in _sections(settings.get("players"))]
    for where, section in written:
        for key in section:
            if key in homes[where].model_fields:
                continue
            home = next((place for place, model in homes.items() if key in model.model_fields), None)
            hint = f"it belongs {home}" if home else f"did you mean `{nearest(key[:60], homes[where].model_fields)}`?"
            raise BadFile(path, f"unknown key `{key[:60]}` {where}; {hint}")
    if isinstance(settings.get("players"), dict):
        raise BadFile(path, "write [[players]], with two brackets, above each player")
