"""Holds everything that was decided about a spreadsheet, as choices that a person can see and change."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from referee.errors import RefereeError


class SpreadsheetError(RefereeError):
    """Reports that a spreadsheet can't be understood. The caller adds the file's name."""


@dataclass(frozen=True)
class Choice:
    """Holds one decision about how to read a file, with its options, and a question if it is in doubt."""

    key: str  # such as "scores" or "column:ann"
    label: str
    options: Mapping[str, str] | range  # the words for each value, or the numbers that it may be
    value: str
    question: str = ""  # if the value only stands in until somebody has answered this

    @property
    def words(self) -> str:
        """Returns the value, as a person is shown it."""
        return self.value if isinstance(self.options, range) else self.options[self.value]


@dataclass
class ImportChoices:
    """Collects the choices made in one pass over a file. `answers` holds what a person has said, by each one's key."""

    answers: Mapping[str, str] = field(default_factory=dict)
    made: dict[str, Choice] = field(default_factory=dict)
    ignored: dict[str, str] = field(default_factory=dict)  # why each column was passed over, by its heading
    notes: list[str] = field(default_factory=list)

    def choose(self, key: str, label: str, options: Mapping[str, str] | range, proposal: str, ask: str = "") -> str:
        """Returns the person's answer or else the proposal. With `ask`, nothing is added until there is an answer."""
        key = key.casefold()
        answer = self.answers.get(key)
        if answer and answer not in map(str, options):
            within = f"{options[0]} to {options[-1]}" if isinstance(options, range) else ", ".join(options)
            raise SpreadsheetError(f"“{answer[:40]}” is no answer for {key}; choose from {within}")
        if key not in self.made or ask:
            self.made[key] = Choice(key, label, options, answer or proposal, "" if answer else ask)
        return answer or proposal

    @property
    def question(self) -> Choice | None:
        """Returns the first choice that waits for an answer. Later ones may depend on it."""
        return next((choice for choice in self.made.values() if choice.question), None)

    def note_each(self, what: str, places: list[str]) -> None:
        """Adds one note for several places in the spreadsheet, if there are any."""
        if places:
            self.notes.append(f"{what}: {'; '.join(places[:8])}{f'; and {len(places) - 8} more' * bool(places[8:])}.")
