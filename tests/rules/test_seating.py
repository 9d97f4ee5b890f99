from pathlib import Path

from referee.rules.seating import decks_passed, seats_moved, swapped
from referee.rules.table import Player, Table

SEATS = {"North": (0.5, 0.0), "South": (0.5, 1.0), "East": (1.0, 0.5)}
TABLE = Table(players=[Player(name=name, seat=seat, back=Path(name)) for name, seat in SEATS.items()])


def held(table):
    return {player.name: (player.back.name, player.seat) for player in table.players}


def test_decks_pass_clockwise_by_seat_not_by_the_list():
    decks = {name: deck for name, (deck, _) in held(decks_passed(TABLE)).items()}
    assert decks == {"East": "North", "South": "East", "North": "South"}


def test_players_take_their_decks_to_the_next_seat():
    moved = {"North": ("North", SEATS["East"]), "East": ("East", SEATS["South"]), "South": ("South", SEATS["North"])}
    assert held(seats_moved(TABLE)) == moved


def test_a_swap_leaves_the_others_alone():
    after = held(swapped(TABLE, "North", "East", ["back"]))
    assert after == {"North": ("East", SEATS["North"]), "East": ("North", SEATS["East"]), "South": held(TABLE)["South"]}
