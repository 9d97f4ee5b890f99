"""The dashboard's routes. Templates and static files are in web/."""
