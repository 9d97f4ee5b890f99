"""Imports past games from a family's own spreadsheets and from the referee's exports.

A spreadsheet passes through `grid`, `blocks`, `columns`, `lines` and `games`, each of which records what it decided in
one `ImportChoices`. Then `matching` finds what the scorebook already has, and `adding` writes the rest.
"""
