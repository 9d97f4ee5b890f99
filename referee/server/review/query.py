"""Numbers from a query string, or a 400 that says what is wrong with them."""

from flask import request

from referee.errors import RefereeError

_LATEST_S = 1e6


def seconds(name: str) -> float:
    return _number(name, _LATEST_S, "a number of seconds, 0 or more")


def place() -> tuple[float, float] | None:
    if "x" not in request.args and "y" not in request.args:
        return None
    # A pile at the very edge can have its middle just outside the picture.
    x, y = (_number(name, 2, "a fraction of the picture", least=-1) for name in "xy")
    return round(x, 3), round(y, 3)


def identifier(name: str) -> int:
    value = request.args.get(name, type=int)
    if value is None:
        raise RefereeError(f"{name} must be a whole number")
    return value


def _number(name: str, most: float, meaning: str, least: float = 0) -> float:
    value = request.args.get(name, type=float)
    if value is None or not least <= value <= most:
        raise RefereeError(f"{name} must be {meaning}")
    return value
