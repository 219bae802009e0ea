"""The parts that tables and the page are made of. They hold plain text, never markup."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import floor, isfinite, log10
from typing import Any

from graphdl.report.results import Mean

ABSENT = "–"


@dataclass
class Row:
    cells: list[str]
    method: dict[str, Any] | None = None  # as a summary describes it: gives a colour and a role
    remark: str = ""
    shades: list[float | None] = field(default_factory=list)  # per cell; 1 is darkest


@dataclass
class Table:
    caption: str
    header: list[str]
    rows: list[Row]
    note: str = ""
    numeric_columns: int | None = None  # how many follow the first; all of them by default


@dataclass
class Picture:
    caption: str
    address: str


@dataclass
class Gallery:
    """Pictures or small tables, side by side where there is room."""

    parts: list[Picture] | list[Table]
    note: str = ""


@dataclass
class Section:
    title: str
    parts: Sequence["Part"]
    folded: bool = False

    def __post_init__(self) -> None:
        # What was not run leaves no empty heading behind.
        self.parts = [part for part in self.parts if _has_content(part)]


Part = str | Table | Gallery | Section


def _has_content(part: Part) -> bool:
    if isinstance(part, str):
        return bool(part)
    return bool(part.rows if isinstance(part, Table) else part.parts)


def number(value: float | None, like: float | None = None) -> str:
    """Three significant digits, or as many decimals as `like` would get.

    >>> number(0.00006349), number(1234.5), number(0.0123, like=4.56), number(2e-9)
    ('0.0000635', '1,234', '0.01', '2.00e-09')
    """
    if value is None or not isfinite(value):
        return ABSENT
    size = abs(like or value)
    if not 1e-6 <= size < 1e9:
        return f"{value:.2e}" if value else "0"
    return f"{value:,.{max(0, 2 - floor(log10(size)))}f}"


def mean_and_sd(score: Mean | None) -> str:
    if score is None:
        return ABSENT
    spread = "" if score.sd is None else f" ± {number(score.sd, like=score.mean)}"
    return number(score.mean) + spread


def change(value: float, reference: float) -> str:
    """How `value` compares with `reference`, as a percentage or, when far above, a factor.

    >>> change(0.9, 1), change(1.004, 1), change(70, 2)
    ('−10.0%', '+0.4%', '×35.0')
    """
    if not reference > 0:
        return ABSENT
    ratio = value / reference
    return f"×{number(ratio)}" if ratio >= 3 else f"{ratio - 1:+z.1%}".replace("-", "−")


def parameter(value: Any) -> str:
    """A parameter's value, short enough for a cell."""
    if isinstance(value, dict):
        return ", ".join(f"{key} = {parameter(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        shown = [parameter(item) for item in value[:8]] + ["…"] * (len(value) > 8)
        return f"[{', '.join(shown)}]"
    return f"{value:.3g}" if isinstance(value, float) else str(value)
