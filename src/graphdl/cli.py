"""The command line. Each command imports its work when it runs, so that --help is quick."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click

from graphdl import __version__
from graphdl.data.options import ReadOptions
from graphdl.errors import InputError

_FILE = click.Path(path_type=Path, readable=False)


class _Command(click.Command):
    """An option that takes one value refuses two, where click would keep the last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            single = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if single and given.count(option) > 1:
                raise InputError(f"{option.opts[-1]} takes one value, and was given more than once")
        return super().parse_args(ctx, args)


class _Commands(click.Group):
    command_class = _Command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}") from error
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


def _reading(*left_out: str) -> Callable[[Any], Any]:
    """A flag for each of the readers' options."""
    flags = []
    for option in fields(ReadOptions):
        about = option.metadata
        settings: dict[str, Any] = {"default": option.default, "metavar": about["metavar"]}
        if get_origin(option.type) is Literal:
            settings["type"] = click.Choice(get_args(option.type))
        elif option.default == ():
            settings |= {"multiple": True, "type": str}
        elif option.default is False:
            settings["is_flag"] = True
        elif option.type == int | None:
            settings["type"] = int
        flag = about["flag"] or f"--{option.name.replace('_', '-')}"
        text = about["help"] + " Repeatable." * (option.default == ())
        if option.name not in left_out:
            flags.append(click.option(flag, option.name, help=text, **settings))
    return _together(*flags)


def _request(files: tuple[Path, ...], target: str | None = None, **given: Any) -> Any:
    from graphdl.commands.request import DataRequest

    coordinates, graph = given.pop("coordinates"), given.pop("graph")
    return DataRequest(files, target, coordinates, graph, ReadOptions(**given))


_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
_target = click.option(
    "--target", metavar="COLUMN", help="The column to predict, by name or number."
)
_output = click.option(
    "-o",
    "--output",
    required=True,
    type=_FILE,
    help="A .csv, .tsv, .csv.gz, .parquet or .npy file.",
)
_data = _together(
    click.argument("files", nargs=-1, required=True, type=_FILE),
    click.option("--coordinates", type=_FILE, help="The stations' positions."),
    click.option("--graph", type=_FILE, help="An edge list or a weight matrix."),
)
_model_and_files = _together(
    click.argument("model", type=_FILE), click.argument("file", type=_FILE), _output
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="graphdl")
def main() -> None:
    """Dictionary learning on graphs: clean a sensor file, or compare methods on your data."""


@main.command()
@_data
@_output
@click.option("--coverage", type=_SHARE, default=0.9, show_default=True, help="Of the intervals.")
@click.option("--denoise", is_flag=True, help="Remove noise from the readings too.")
@click.option("--flag-only", is_flag=True, help="List faults and marks, but do not replace them.")
@click.option("--no-faults", is_flag=True, help="Fill the gaps, and look for no faults.")
@click.option("--changes", type=_FILE, help="The list of changes.  [default: OUT-changes.csv]")
@click.option("--report", type=_FILE, help="The page.  [default: OUT-report.html]")
@click.option("--save-model", type=_FILE, help="Keep the model, for graphdl fill.")
@_reading()
def clean(
    output: Path,
    coverage: float,
    denoise: bool,
    flag_only: bool,
    no_faults: bool,
    changes: Path | None,
    report: Path | None,
    save_model: Path | None,
    **options: Any,
) -> None:
    """Fill the gaps in sensor readings, replace their faults, and say how far to trust each.

    Several files are read as one series. The input is never changed.
    """
    from graphdl.commands.clean import Outputs, clean_files

    clean_files(
        _request(**options),
        Outputs.beside(output, changes, report, save_model),
        click.echo,
        coverage=coverage,
        denoise=denoise,
        replace=not flag_only,
        find_faults=not no_faults,
    )


@main.command()
@_data
@_target
@_reading()
def inspect(**options: Any) -> None:
    """Show how files are read: rows, columns, types, gaps and means.

    It ends with what `compare` or `clean` would use.
    """
    from graphdl.commands.inspect import describe

    _say(describe(_request(**options)))


@main.command()
@_data
@_target
@click.option("--unordered", is_flag=True, help="The rows are not a time series.")
@click.option("--name", help="The study's name.  [default: the file's]")
@click.option("--methods", multiple=True, metavar="A,B", help="Compare only these methods.")
@click.option("--quick", is_flag=True, help="Smaller searches and fewer repeats.")
@click.option("--cores", type=click.IntRange(min=1), help="Cores to use.  [default: all]")
@click.option("--config-only", is_flag=True, help="Write the config, and run nothing.")
@_reading()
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

    config, lines = prepare_study(_request(**options), name, methods, quick, unordered)
    _say(lines)
    if not config_only:
        brief = ["--quiet", "rules", "host", "reason"]
        _run_workflow(["--configfile", str(config), "--cores", str(cores or "all"), *brief])


@main.command()
@_model_and_files
@click.option(
    "--interval",
    "coverage",
    type=_SHARE,
    is_flag=False,
    flag_value=0.9,
    metavar="[SHARE]",
    help="Add the ends of an interval that holds this share of true values.  [alone: 0.9]",
)
@_reading("time", "node", "value", "keep", "group", "nodes_in", "date_order", "graph_values")
def predict(model: Path, file: Path, output: Path, coverage: float | None, **reading: Any) -> None:
    """Add a column of predictions to a table."""
    from graphdl.commands.predict import predict_file

    _say(predict_file(model, file, output, coverage, ReadOptions(**reading)))


@main.command()
@_model_and_files
@click.option("--noise-sd", type=float, help="In the data's units.  [default: estimated]")
@_reading("graph_values")
def denoise(model: Path, file: Path, output: Path, noise_sd: float | None, **reading: Any) -> None:
    """Remove noise from signals. Gaps stay gaps."""
    from graphdl.commands.restore import denoise_file

    _say(denoise_file(model, file, output, noise_sd, ReadOptions(**reading)))


@main.command()
@_model_and_files
@_reading("graph_values")
def fill(model: Path, file: Path, output: Path, **reading: Any) -> None:
    """Fill the gaps in signals. Readings stay as they are."""
    from graphdl.commands.restore import fill_file

    _say(fill_file(model, file, output, ReadOptions(**reading)))


@main.command(cls=_Verbatim)
def run(arguments: list[str]) -> None:
    """Run the workflow in this folder. Takes Snakemake's arguments."""
    _run_workflow(arguments)


def _run_workflow(arguments: list[str]) -> None:
    from graphdl.commands.run import run_snakemake

    raise SystemExit(run_snakemake(arguments))


def _say(lines: list[str]) -> None:
    click.echo("\n".join(lines))
