"""The papers' tables and figures, and the experiments that each shows.

The Snakefile reads this to declare its outputs, so it imports no plotting code.
"""

from collections.abc import Collection

TRAFFIC = ("pems_la", "pems_alameda")
TABLES = {"table1": ("gdlr_synthetic",), "table2": ("energy_published", "energy")}
FIGURES = {
    "gdlr_fig1": ("gdlr_synthetic",),
    "gdlr_fig2": ("energy_published",),
    "sdl_fig1a": ("sdl_synthetic_256",),
    "sdl_fig1b": ("sdl_synthetic_4096",),
    "sdl_fig2a": TRAFFIC,
    "sdl_fig2b": TRAFFIC,
    "size_against_error": (*TRAFFIC, "weather"),
    "overview": ("energy_published", "sdl_synthetic_4096", "pems_la"),
}


def paper_files(experiments: Collection[str]) -> list[str]:
    """The public names of those that can be made from these experiments."""
    return [
        f"paper/{stem}.{suffix}"
        for contents, suffixes in ((TABLES, ("md", "tex")), (FIGURES, ("png", "pdf")))
        for stem, shown in contents.items()
        if any(name in experiments for name in shown)
        for suffix in suffixes
    ]
