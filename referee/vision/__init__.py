"""Pixels to sightings: cards, backs, spreads and arms. Knows nothing of rules or scores."""
