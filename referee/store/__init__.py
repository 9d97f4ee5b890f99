"""The event log, table files and migrations."""
