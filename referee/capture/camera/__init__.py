"""Reads webcams, network streams, browsers and files that stand in for a camera, and reopens one that stops."""
