"""Reads a CSV or xlsx file as rows of cells, each of which holds tidy text and knows its own address."""

import codecs
import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from referee.store.spreadsheets.choices import ImportChoices, SpreadsheetError

MAX_ROWS = 50_000
MAX_COLUMNS = 1000
MAX_CELLS = 1_000_000
MAX_UNZIPPED_BYTES = 100_000_000
MAX_STYLES_BYTES = 10_000_000  # unpacked; they take far longer to read than cells do
_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Windows, Western",
    "mac-roman": "Excel for Mac, Western",
    "cp1251": "Windows, Cyrillic",
    "cp1250": "Windows, Central European",
}
_PROPOSED = ["ascii", "utf-8-sig", *list(_ENCODINGS)[:-1]]  # a few names can't tell Central European from Western
_NO_WORD = re.compile(r"\w{0,20}([a-z][À-ÖØ-ÞŽŠŒŸ‚·‡‰‘•]|[”…ƒî][a-z]|[a-z][–—][a-z])\w{0,20}")  # noqa: RUF001
_DELIMITERS = "\t;,|"


class Cell(NamedTuple):
    """Holds one cell's text, and where in the file it is."""

    text: str
    row: int = 0  # counted from 1, as spreadsheets do
    column: int = 0

    @property
    def letter(self) -> str:
        """Returns the cell's column as spreadsheets name it, such as "B"."""
        from openpyxl.utils import get_column_letter

        return get_column_letter(self.column or 1)

    @property
    def address(self) -> str:
        """Returns where the cell is, in words for a message."""
        return f"line {self.row}, column {self.letter}"


Row: TypeAlias = list[Cell]


@dataclass(frozen=True)
class Grid:
    """Holds the rows of one worksheet, or of a CSV file."""

    title: str  # the worksheet's, if there are worksheets
    rows: list[Row]  # all of one length, and none empty


def text_of(data: bytes, choices: ImportChoices) -> str:
    """Returns a file's text, in the encoding that is detected or that a person has chosen."""
    import chardet

    words = b" ".join(dict.fromkeys(re.split(rb"[\d\s,;/.-]+", data)))  # the numbers would drown a few names
    found = chardet.detect(words + b" ", include_encodings=_PROPOSED, max_bytes=len(words) + 1)["encoding"]
    if found is None:
        raise SpreadsheetError("this is not a text file")
    proposal = codecs.lookup(found).name.replace("ascii", "utf-8").removesuffix("-sig")
    options, ask = _ENCODINGS, ""
    if "utf" not in proposal and (odd := _NO_WORD.search(words.decode(proposal, "replace"))):
        word = odd[0].encode(proposal, "replace")
        options = {each: f"{word.decode(each, 'replace')} ({options[each]})" for each in options if "utf" not in each}
        ask = f"how is “{odd[0]}” spelt?"
    encoding = choices.choose("encoding", "Its letters are", options, proposal, ask)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise SpreadsheetError(f"its letters are not {_ENCODINGS[encoding]}; choose another encoding") from None


def grid_of_text(text: str) -> Grid:
    """Returns the cells of a CSV file, whichever mark separates them."""
    if declared := re.match(r'"?sep=(.)"?[^\r\n]*', text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        lines = text[:100_000].splitlines()
        delimiter = max(_DELIMITERS, key=lambda mark: sum(mark in line for line in lines))
    rows = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        return _grid("", _with_closed_quotes(rows, delimiter))
    except csv.Error as error:
        raise SpreadsheetError(f"line {rows.line_num} can't be read as CSV ({error})") from None


def _with_closed_quotes(rows: Iterable[list[str]], delimiter: str) -> Iterable[list[str]]:
    """Yields the rows, and refuses an unclosed quotation mark, which would swallow the rounds below it."""
    swallowed = re.compile(rf"\n[^\n]*{re.escape(delimiter)}-?\d+{re.escape(delimiter)}")
    for number, row in enumerate(rows, start=1):
        if any("\n" in text and swallowed.search(text) for text in row):
            raise SpreadsheetError(f"line {number} opens a quotation mark and does not close it")
        yield row


def grids_of_workbook(workbook: zipfile.ZipFile, data: bytes) -> list[Grid]:
    """Returns the cells of each worksheet that is not hidden."""
    import openpyxl

    for name, limit in (("", MAX_UNZIPPED_BYTES), ("styles", MAX_STYLES_BYTES)):
        if sum(part.file_size for part in workbook.infolist() if name in part.filename) > limit:
            raise SpreadsheetError(
                f"its {name or 'contents'} unpack to over {limit // 10**6} MB; save its scores as CSV"
            )
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which don't matter here
            opened = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [worksheet for worksheet in opened.worksheets if worksheet.sheet_state == "visible"]
            for worksheet in visible:
                worksheet.reset_dimensions()  # some programs state them wrongly
            return [_grid(worksheet.title, worksheet.iter_rows(values_only=True)) for worksheet in visible]
    except SpreadsheetError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise SpreadsheetError(f"this workbook is damaged ({error}); open it and save it again") from None


def _grid(title: str, lines: Iterable[Sequence[object]]) -> Grid:
    rows: list[Row] = []
    width = 0
    for number, line in enumerate(lines, start=1):
        texts = [_as_text(value) for value in line]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            rows.append([Cell(text, number, column) for column, text in enumerate(texts, start=1)])
            width = max(width, len(texts))
        if len(rows) > MAX_ROWS or width > MAX_COLUMNS or len(rows) * width > MAX_CELLS:
            limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
            raise SpreadsheetError(f"too large for a score sheet (the limits are {limits})")
    return Grid(title, [row + [Cell("", row[0].row, at + 1) for at in range(len(row), width)] for row in rows])


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.10g}"
    text = " ".join(unicodedata.normalize("NFC", str(value)).split()).removesuffix(" 00:00:00")
    if not text.isascii():
        text = text.translate(dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))).strip()
    # Spreadsheets keep text from turning into a formula or a number as '=Ann, or as ="12".
    return re.sub(r"""^'(?=[=+\-@\d])|^="(.*)"$""", r"\1", text)
