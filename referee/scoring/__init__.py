"""Weighs a round's evidence into each player's numbers, with their chances. See docs/scoring-model.md."""
