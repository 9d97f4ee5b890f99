"""Rounds, rulings and standings, as a fold over events. No I/O."""
