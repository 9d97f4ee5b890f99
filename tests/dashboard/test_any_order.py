"""Whatever the host does to the players, in whatever order, no point is lost and every page still opens."""

from random import Random

import pytest

from referee.game.events import CountsEntered
from referee.server.formats.export import game_json
from referee.store.backup import write_backup
from referee.store.regulars import Regulars
from referee.store.scorebook import Scorebook
from referee.store.spreadsheets.choices import ImportChoices
from referee.store.spreadsheets.importing import import_file

NAMES = ("Ann", "ann", "Bob", "BOB", "Cat", "Dan", "Ann & Bob", "Cat & dan", "A very long name of thirty-nine letters")


def something(rng, book):
    name, other = rng.choices(NAMES, k=2)
    seated = rng.choice(book.game.table.names or NAMES)
    return rng.choice(
        [
            ("/setup/players", {"name": name}),
            ("/setup/players/tick", {"player": name, "playing": rng.random() < 0.6}),
            ("/setup/players/remove", {"player": seated}),
            ("/setup/players/change", {"player": seated, "name": name}),
            ("/setup/players/change", {"player": seated, "partners": f"{name}, {other}"}),
            ("/games/players/change", {"player": name, "name": other}),
            ("/games/players/merge", {"player": name, "into": other}),
            ("/setup/rules", {"switch": "teams"} | ({"teams": "on"} if rng.random() < 0.4 else {})),
            ("/games", {"same": 1} if rng.random() < 0.7 else {}),
            (f"/games/{rng.choice(book.games()).id}/reopen", {}),
            (f"/undo/{book.game.record[-1].id if book.game.record else 1}", {}),
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_players_come_go_and_change_names(newcomer, book, tmp_path, seed):
    rng, points = Random(seed), 0
    newcomer.post("/setup/players", data={"name": "Ann, Bob, Cat"})
    for _ in range(60):
        if rng.random() < 0.2 and len(book.game.table.names) > 1:
            scores = {name: rng.randint(1, 40) for name in book.game.table.names}
            book.accept(None, "Host", CountsEntered(net=scores))
            points += sum(scores.values())
        url, form = something(rng, book)
        assert newcomer.post(url, data=form).status_code < 500
        assert sum(sum(game.totals.values()) for game in book.games()) == points, (url, form)
        regulars = [regular.name.casefold() for regular in Regulars(book).all()]
        assert len(set(regulars)) == len(regulars)
    pages = ["/games", "/games/players", "/api/players", "/setup", "/scores", "/tv", "/tally", "/rounds/1"]
    assert {newcomer.get(page).status_code for page in pages + [f"/games/{game.id}" for game in book.games()]} == {200}

    with (tmp_path / "backup.zip").open("wb") as file:
        write_backup(book, file)
    with Scorebook(tmp_path / "other") as other:
        import_file(other, tmp_path / "backup.zip", ImportChoices(), add=True)
        assert all(game_json(other.game_by_id(game.id)) == game_json(game) for game in book.games() if game.rounds)
