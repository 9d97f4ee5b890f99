"""Cameras, streams and files as timed frames; the recorder; clips. Knows nothing of cards."""
