"""The command line. Each command imports its work when it runs, so that --help is quick."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from graphdl import __version__
from graphdl.errors import InputError

_FILE = click.Path(path_type=Path, readable=False)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from error
        except MemoryError as error:
            raise click.ClickException(f"not enough memory: {error}") from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class _Verbatim(click.Command):
    """A command that keeps all its arguments, --help and -- too."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.params = {"arguments": args}
        return []


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


_nodes_in = click.option(
    "--nodes-in",
    type=click.Choice(["auto", "rows", "columns"]),
    default="auto",
    help="Whether each node of the signals is a row or a column.",
)
_reading = _together(
    click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave it out; repeatable."),
    click.option("--sheet", metavar="SHEET", help="A workbook's sheet, by name or number."),
    click.option(
        "--variable", "variables", multiple=True, metavar="NAME", help="A .mat file's matrix."
    ),
    click.option(
        "--missing-value",
        "missing_values",
        multiple=True,
        metavar="VALUE",
        help="A value that marks a gap, such as -999; repeatable.",
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row has names."),
)
_study_data = _together(
    click.argument("files", nargs=-1, required=True, type=_FILE),
    click.option("--target", metavar="COLUMN", help="The column to predict, by name or number."),
    click.option("--coordinates", type=_FILE, help="The stations' positions."),
    click.option("--graph", type=_FILE, help="An edge list or a weight matrix."),
    click.option(
        "--group", metavar="COLUMN", help="Rows of one group stay on one side of a split."
    ),
    _nodes_in,
    _reading,
)
_model_and_files = _together(
    click.argument("model", type=_FILE),
    click.argument("file", type=_FILE),
    click.option("-o", "--output", required=True, type=_FILE, help="A .csv, .tsv or .npy file."),
    _reading,
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="graphdl")
def main() -> None:
    """Dictionary learning on graphs: compare methods on your data and apply the best."""


@main.command()
@_study_data
def inspect(**options: Any) -> None:
    """Show how files are read: rows, columns, types, gaps and means.

    With the options of `compare`, also show what that command would use.
    """
    from graphdl.commands.inspect import describe
    from graphdl.commands.request import DataRequest

    _say(describe(DataRequest(**options)))


@main.command()
@_study_data
@click.option("--unordered", is_flag=True, help="The signals are not a time series.")
@click.option("--name", help="The study's name.  [default: the file's]")
@click.option("--methods", multiple=True, metavar="A,B", help="Compare only these methods.")
@click.option("--quick", is_flag=True, help="Smaller searches and fewer repeats.")
@click.option("--cores", type=click.IntRange(min=1), help="Cores to use.  [default: all]")
@click.option("--config-only", is_flag=True, help="Write the config, and run nothing.")
def compare(
    unordered: bool,
    name: str | None,
    methods: tuple[str, ...],
    quick: bool,
    cores: int | None,
    config_only: bool,
    **options: Any,
) -> None:
    """Rank the methods on your data, and keep the trained models.

    With --target the files are a table to regress; otherwise they are signals, with a column
    for each node. Several files are read as one.
    """
    from graphdl.commands.compare import prepare_study
    from graphdl.commands.request import DataRequest

    config, lines = prepare_study(DataRequest(**options), name, methods, quick, unordered)
    _say(lines)
    if not config_only:
        brief = ["--quiet", "rules", "host", "reason"]
        _run_workflow(["--configfile", str(config), "--cores", str(cores or "all"), *brief])


@main.command()
@_model_and_files
def predict(model: Path, file: Path, output: Path, **reading: Any) -> None:
    """Add a column of predictions to a table."""
    from graphdl.commands.predict import predict_file

    _say(predict_file(model, file, output, **reading))


@main.command()
@_model_and_files
@_nodes_in
@click.option("--noise-sd", type=float, help="In the data's units.  [default: estimated]")
def denoise(model: Path, file: Path, output: Path, noise_sd: float | None, **reading: Any) -> None:
    """Remove noise from signals. Gaps stay gaps."""
    from graphdl.commands.restore import denoise_file

    _say(denoise_file(model, file, output, noise_sd, **reading))


@main.command()
@_model_and_files
@_nodes_in
def fill(model: Path, file: Path, output: Path, **reading: Any) -> None:
    """Fill the gaps in signals. Readings stay as they are."""
    from graphdl.commands.restore import fill_file

    _say(fill_file(model, file, output, **reading))


@main.command(cls=_Verbatim)
def run(arguments: list[str]) -> None:
    """Run the workflow in this folder. Takes Snakemake's arguments."""
    _run_workflow(arguments)


def _run_workflow(arguments: list[str]) -> None:
    from graphdl.commands.run import run_snakemake

    raise SystemExit(run_snakemake(arguments))


def _say(lines: list[str]) -> None:
    click.echo("\n".join(lines))
