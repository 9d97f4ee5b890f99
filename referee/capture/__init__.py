"""Reads cameras, streams and files as timed frames and sound, and records them. It knows nothing of cards."""
