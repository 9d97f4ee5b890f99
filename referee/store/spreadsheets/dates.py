"""Reads a spreadsheet's dates, which are in digits or have the month's name in any of many European languages."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache, lru_cache

from referee.store.spreadsheets.choices import ImportChoices, SpreadsheetError
from referee.store.spreadsheets.grid import Cell

CLOCK = re.compile(r"(?<![\d+])(\d\d?):(\d\d)(?::\d\d)? ?([ap]?)", re.I)
_LANGUAGES = "hu fi pl cs ro tr ru uk el af ca pt it es fr nl sv nb da de en"  # where they disagree, the last wins
_IN_DIGITS = re.compile(
    r"(?<![\d:.])(\d{1,4}) ?[/.-] ?(\d{1,2}) ?[/.-] ?(\d{1,4})(?!\d)"
    r"|^(?:[^\W\d]+[.,]? )?(\d\d?)(?:/|\.(?=\d+\.))(\d\d?)\.?$"
)
_DAY, _MONTH, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<m>[^\W\d]{3,})\.?", r"(?P<y>\d{4}|\d\d)(?![\d:])"
_IN_WORDS = [
    re.compile(rf"(?=\b{pattern})", re.I)
    for pattern in (
        rf"{_DAY}\.?[ -]?(?:of |de )?{_MONTH}(?:[ ,'-]+(?:de )?{_YEAR})?",
        rf"{_MONTH}[ -](?:{_DAY}\b|(?=\d{{4}}))(?:[ ,'-]*{_YEAR})?",
    )
]
_SPREADSHEET_DAY_0 = date(1899, 12, 30)
_YEARS = range(1971, 2200)
_ORDERS = {"mdy": "month first", "dmy": "day first", "ymd": "year first"}
_DATES_FOR_EACH_SLIP = 50  # with more unreadable dates than one in this many, they are no slips of the hand


def is_date(text: str) -> bool:
    """Returns whether a cell holds a date, whether or not the calendar has it."""
    return bool(_IN_DIGITS.search(text) or _in_words(text))


def is_numbered_date(text: str) -> bool:
    """Returns whether a cell is like 45353 or 20240302, which only a heading can tell from any other number."""
    return bool(re.fullmatch(r"[2-7]\d{4}([.,]\d+)?|(19|20)\d{6}", text))


def hour_in(text: str) -> float | None:
    """Returns the time of day in a cell, in hours since midnight."""
    found = CLOCK.search(text)
    if not found:
        return None
    hour = int(found[1]) % 12 + 12 * (found[3] in "pP") if found[3] else int(found[1])
    return hour + int(found[2]) / 60


def read_dates(cells: Sequence[Cell], choices: ImportChoices) -> list[date | None]:
    """Returns a date for each cell, or None for a rare slip. The order of day and month is chosen once for all."""
    year = 2000
    if yearless := next((cell for cell in cells if (parts := _parts(cell.text, "dmy")) and not parts[0]), None):
        ask = f"which year is “{yearless.text[:40]}” (line {yearless.row}) in?"
        year = int(choices.choose("year", "The first year is", _YEARS, str(year), ask))
    tried = {order: _all_as(cells, order, year) for order in _ORDERS}
    fewest = min(tried[order].count(None) for order in ("mdy", "dmy"))
    order, *rivals = (order for order in ("mdy", "dmy") if tried[order].count(None) == fewest)
    options, ask = dict(_ORDERS), ""
    for cell, one, other in zip(cells, tried["mdy"], tried["dmy"], strict=True) if rivals else ():
        if one and other and one != other and not ask:
            said = [f"{day.day} {day:%B %Y}" for day in (one, other)]
            options |= {"mdy": f"{said[0]} (month first)", "dmy": f"{said[1]} (day first)"}
            ask = f"is “{cell.text[:40]}” (line {cell.row}) {' or '.join(said)}?"
    if tried["mdy"] != tried["dmy"] or tried["dmy"] != tried["ymd"]:
        order = choices.choose("dates", "Dates are", options, order, ask)
    if tried[order].count(None) > len(cells) // _DATES_FOR_EACH_SLIP:
        cell = cells[tried[order].index(None)]
        how = f" with the {_ORDERS[order]}" * bool(_IN_DIGITS.search(cell.text))
        raise SpreadsheetError(f"{cell.address}: “{cell.text[:40]}” is not a date{how}")
    return tried[order]


def _all_as(cells: Sequence[Cell], order: str, year: int) -> list[date | None]:
    days: list[date | None] = []
    last = None
    for cell in cells:
        day = None
        with suppress(ValueError):
            own_year, month, number = _parts(cell.text, order) or (0, 0, 0)
            run_on = last is not None and last.month - month > 6  # a spreadsheet without years has reached January
            day = date(own_year or (last.year + run_on if last else year), month, number)
        days.append(day if day and day.year in _YEARS else None)
        last = days[-1] or last
    return days


def _parts(text: str, order: str) -> tuple[int, int, int] | None:
    """Returns the year, which is 0 if the cell has none, the month and the day."""
    if is_numbered_date(text):
        serial = _SPREADSHEET_DAY_0 + timedelta(int(text[:5]))
        return (int(text[:4]), int(text[4:6]), int(text[6:])) if text[5:6].isdigit() else serial.timetuple()[:3]
    of = _in_words(text)
    if found := _IN_DIGITS.search(text):
        parts = [part for part in found.groups() if part]
        letters = "ymd" if len(parts[0]) > 2 and parts[2:] else order if parts[2:] else order.replace("y", "")
        of = dict(zip(letters, map(int, parts), strict=True))
    if not of:
        return None
    year = datetime.strptime(f"{of['y']:02}", "%y").year if of.get("y", 100) < 100 else of.get("y", 0)
    return year, of["m"], of["d"]


@lru_cache(maxsize=4096)
def _in_words(text: str) -> dict[str, int] | None:
    for found in (found for pattern in _IN_WORDS for found in pattern.finditer(text[:100])):
        if month := _months().get(found["m"].casefold()):
            return {"d": int(found["d"] or 1), "m": month} | ({"y": int(found["y"])} if found["y"] else {})
    return None


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.casefold().rstrip("."): number
        for language in _LANGUAGES.split()
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
