"""Holds the cards, legality, house rules and scoring. It does no I/O, and imports no other package of the project."""
