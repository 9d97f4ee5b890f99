"""Sightings over time to piles, plays, owners and the tally. Never sees pixels."""
