"""The options that overrule the readers' judgements.

The readers take them as keywords, the command line as flags and a config as keys of `data`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args, get_origin

from graphdl.errors import InputError

Column = str | int  # a name, or a number from 1, or from -1 backwards
Columns = Sequence[Column] | Column


def _option(default: Any, about: str, metavar: str | None = None, flag: str | None = None) -> Any:
    return field(default=default, metadata={"help": about, "metavar": metavar, "flag": flag})


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. An option whose default is `()` takes one value or several."""

    time: Columns = _option((), "A column that holds the time, or a part of it.", "COLUMN")
    node: Columns = _option((), "In a long table, the column that names the sensor.", "COLUMN")
    value: Column | None = _option(None, "In a long table, the column of readings.", "COLUMN")
    ignore: Columns = _option((), "Leave this column out.", "COLUMN")
    keep: Columns = _option((), "This column holds readings, whatever it looks like.", "COLUMN")
    group: Column | None = _option(None, "Rows of one group stay on one side of a split.", "COLUMN")
    nodes_in: Literal["auto", "rows", "columns"] = _option(
        "auto", "Whether each node of the signals is a row or a column."
    )
    missing_values: Sequence[str | float] = _option(
        (), "One more value that marks a gap.", "VALUE", "--missing-value"
    )
    keep_marks: bool = _option(False, "A repeated, far-off value such as -999 is a reading.")
    date_order: Literal["auto", "day-first", "month-first", "year-first"] = _option(
        "auto", "How to read a date such as 01/02/03."
    )
    header: bool | None = _option(
        None, "Whether the first row has names.", flag="--header/--no-header"
    )
    skip_rows: int | None = _option(None, "The number of lines above the table.", "N")
    encoding: str | None = _option(None, "Of text files, such as utf-16 or cp1252.", "NAME")
    sheet: Column | None = _option(None, "A workbook's sheet, by name or number.", "SHEET")
    variables: Sequence[str] = _option((), "A .mat file's matrix.", "NAME", "--variable")
    graph_values: Literal["auto", "weights", "distances"] = _option(
        "auto", "What the numbers in the graph's file are."
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            given = getattr(self, option.name)
            if option.default == ():
                several = () if given is None else given
                single = isinstance(several, str | int | float)
                object.__setattr__(self, option.name, (several,) if single else tuple(several))
            elif get_origin(option.type) is Literal and given not in get_args(option.type):
                choices = ", ".join(get_args(option.type))
                raise InputError(f"{option.name} must be one of {choices}, not {given!r}")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise InputError(f"skip_rows must be 0 or more, not {self.skip_rows}")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(f"there is no text encoding called {self.encoding!r}") from error

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults, as plain values for a config or a model."""
        chosen = {option.name: getattr(self, option.name) for option in fields(self)}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in chosen.items()
            if value != getattr(ReadOptions, name)
        }
