"""Face-down cards: whose back each is, and how many lie in a spread."""
