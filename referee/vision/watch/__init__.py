"""Watches a stream of frames cheaply: what changed, whose arm is where, and which cards are worth reading now."""
