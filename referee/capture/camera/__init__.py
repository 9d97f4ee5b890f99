"""Webcams, streams and files that stand in for them, kept running by a watchdog."""
