import pytest

from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.importing import import_file


@pytest.fixture
def bring_in(book, tmp_path):
    """Imports a file's content, and returns the findings with their reading. It asks only if it is expected to."""

    def bring_in(content, add=True, asks=False, into=book, **answers):
        path, choices = tmp_path / "scores", ImportChoices(answers)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        found = import_file(into, path, choices, add=add, name="scores.csv")
        assert bool(choices.question) == asks, choices.question
        found.choices = choices
        return found

    return bring_in
