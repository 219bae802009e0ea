"""What the text of one cell means."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

MISSING_MARKERS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "#N/A", "?")
_MISSING_KEYS = {marker.casefold() for marker in MISSING_MARKERS}

_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?"),
}
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*"
_YEAR = r"(?:1[6-9]|2[0-2])\d\d"
# A date, and the rest: perhaps a time of day and a zone. Both Python and Arrow read this pattern.
DATE_PATTERN = (
    r"(?i)^(?:[a-z]{3,9},? )?(?P<date>"
    rf"{_YEAR}[-/.](?:[01]?\d|{_MONTH})(?:[-/.]\d\d?)?|{_YEAR}[01]\d[0-3]\d"
    r"|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}"
    rf"|\d\d?\.?[-/ ]?{_MONTH}[-/ ,]*(?:\d\d){{1,2}}|{_MONTH}[- ](?:\d\d?,? )?\d{{4}}"
    r")(?P<rest>(?:,?[T _:]\d.*)?)$"
)
_DATE = re.compile(DATE_PATTERN)
# C and Java put the year last: "Sat May 13 01:00:00 UTC 2023". This replacement moves it forward.
YEAR_LAST = r"^((?:\w{3} )?\w{3} +\d\d?) (\d\d?:\d\d\S*(?: \S+)?) (\d{4})$", r"\1 \3 \2"
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


def cell_text(cell: Any, decimal: str | None = ".") -> str:
    """A cell as text, with no decimals on a whole number; empty for a blank."""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0").replace(".", decimal or ".")
    return str(cell)


def clean(text: str) -> str:
    """Text as it is shown: composed accents, single spaces and no control characters."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if not text.isprintable():
        text = "".join(c for c in text if unicodedata.category(c) != "Cc")
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_START) else text


def as_inert_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. `clean` undoes this."""
    return f"'{text}" if text.startswith(_FORMULA_START) and not is_number(text) else text


def key(text: str) -> str:
    """What two spellings of one name or category have in common."""
    return unicodedata.normalize("NFKC", clean(text)).casefold().rstrip(".")


def words(name: str) -> list[str]:
    """The words of a column name.

    >>> words("stationID (2024)")
    ['station', 'id', '2024']
    """
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_missing(text: str) -> bool:
    """Whether the text is blank or a usual mark for a missing value."""
    return text.strip().casefold() in _MISSING_KEYS


def is_date(text: str) -> bool:
    """Whether the text has the shape of a date, with or without a time."""
    if _PLAIN_NUMBER.fullmatch(text):
        return False
    return bool(_DATE.fullmatch(re.sub(*YEAR_LAST, clean(text)))) and not is_number(text)


def parse_number(text: str, decimal: str | None) -> float | None:
    """The number that `text` spells, or None. With no known decimal mark, commas are refused.

    >>> parse_number("1.234,5", ","), parse_number("1,234.5", "."), parse_number("1,234", None)
    (1234.5, 1234.5, None)
    """
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    mark = decimal or "."
    if "_" in text or (decimal is None and "," in text):
        return None
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-\d{mark}]", "", text)
    elif mark == "," and "." in text:
        return None
    try:
        return float(text.replace(mark, "."))
    except ValueError:
        return None


def is_number(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    if _PLAIN_NUMBER.fullmatch(text):
        return True
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def decimal_mark(texts: Iterable[str], if_ambiguous: str | None = None) -> str | None:
    """The decimal mark that most cells prove. 1,234 proves neither: it gives `if_ambiguous`."""
    lead, ambiguous = 0, False
    for text in texts:
        if "," in text or "." in text:
            as_point, as_comma = (parse_number(text, mark) is not None for mark in ".,")
            lead += as_point - as_comma
            ambiguous |= as_point and as_comma and "," in text
            if abs(lead) >= 100:
                break
    if lead:
        return "." if lead > 0 else ","
    return if_ambiguous if ambiguous else None


def listed(names: Sequence[object], most: int = 8) -> str:
    """Names for a message, cut short if there are many."""
    shown = ", ".join(repr(str(name)[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def counted(count: int, noun: str) -> str:
    """A count with its noun: 1 row, 2 rows."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
