"""The largest input that is read."""

from graphdl.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
MAX_CELLS = 200_000_000
MAX_WORKBOOK_CELLS = 20_000_000
MAX_COLUMNS = 100_000
MIN_ROWS = 10


def check_limit(source: object, count: float, limit: int, unit: str) -> None:
    """Refuse `count` things past `limit`."""
    if count > limit:
        raise InputError(f"{source}: about {count:,.0f} {unit} is past the limit of {limit:,}")


def check_shape(source: object, n_rows: float, n_columns: int) -> None:
    """Refuse a table that is too wide or has too many cells."""
    check_limit(source, n_columns, MAX_COLUMNS, "columns")
    check_limit(source, n_rows * n_columns, MAX_CELLS, "cells")
