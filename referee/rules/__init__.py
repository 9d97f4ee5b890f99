"""Cards, legality, house rules and scoring. No I/O, and no import from the rest of the project."""
