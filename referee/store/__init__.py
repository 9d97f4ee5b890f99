"""Keeps games in the data folder as a log of events, and reads and writes table files, backups and spreadsheets."""
