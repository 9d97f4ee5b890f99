"""Stands in until the pages import `choices`."""

from referee.store.spreadsheets.choices import ImportChoices

__all__ = ["ImportChoices"]
