import pandas as pd
import pytest

from graphdl.stages.reference import moved_rows
from tests.experiments.planning import PAPERS, ROOT


@pytest.mark.parametrize(
    ("method", "factor", "is_caught"),
    [
        ("sdl", 1 + 1e-5, False),  # rounding
        ("sdl", 1.0025, True),  # what half the passes do
        ("gft", 1.1, True),  # what the wrong Laplacian does
        ("spacetime", 1.012, False),  # its network on another processor
        ("spacetime", 1.08, True),
    ],
)
def test_the_tolerances_pass_rounding_and_catch_a_real_change(method, factor, is_caught):
    expected = pd.read_csv(ROOT / "results/reference/tables/weather.csv")
    found = expected.copy()
    found.loc[found.method == method, "mean"] *= factor
    moved = moved_rows("weather", found, expected, **PAPERS["verify"])
    assert bool(moved) == is_caught
    assert all(row.startswith(method) for row in moved)


def test_a_row_that_vanishes_has_moved():
    expected = pd.read_csv(ROOT / "results/reference/tables/weather.csv")
    (row,) = moved_rows("weather", expected[1:], expected, **PAPERS["verify"])
    assert row.endswith("-> absent")
