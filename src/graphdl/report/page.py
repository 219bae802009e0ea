"""The report: one HTML page that needs no other file."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from graphdl.atomic import atomic_path
from graphdl.report import experiment_sections as experiment
from graphdl.report import paper_sections
from graphdl.report.document import ABSENT, Row, Section, Table
from graphdl.report.results import Results, read_results, role
from graphdl.report.style import colour, house_style
from graphdl.report.verdicts import VERDICT_SIGNS, read_verdicts


def _reproduction(every: dict[str, Results]) -> list[Section]:
    each = [
        Section(
            results.caption,
            [
                experiment.data_sentence(results),
                *experiment.rankings(results),
                experiment.left_out(results),
                *experiment.details(results),
            ],
            folded=True,
        )
        for results in every.values()
    ]
    return [
        paper_sections.gdlr_section(every),
        paper_sections.sdl_section(every),
        paper_sections.extensions_section(every),
        Section("Each experiment", each),
    ]


def _study(results: Results) -> list[Section]:
    ranking = [*experiment.rankings(results), experiment.left_out(results)]
    return [
        Section("Ranking", [experiment.lead_sentence(results), *ranking]),
        *experiment.score_pictures(results),
        Section("Details", [experiment.data_sentence(results), *experiment.details(results)]),
    ]


def _provenance(every: dict[str, Results], run: dict[str, Any]) -> Section:
    versions = [Row([package, str(version)]) for package, version in run["versions"].items()]
    inputs = [
        Row([name, str(results.summary["seed"]), file, checksum])
        for name, results in every.items()
        for file, checksum in results.summary["checksums"].items() or [(ABSENT, ABSENT)]
    ]
    software = Table("Software", ["Package", "Version"], versions, numeric_columns=0)
    files = Table("Inputs", ["Experiment", "Seed", "File", "SHA-256"], inputs, numeric_columns=0)
    return Section(
        "The run",
        [
            f"Study {run['study']}, seed {run['seed']}.",
            Section("Versions", [software], folded=True),
            Section("Seeds and checksums", [files], folded=True),
        ],
    )


def write_page(
    summaries: list[Path], claims: Path | None, run: dict[str, Any], output: Path
) -> None:
    """Write the page. It opens with the verdicts on `claims` or, without any, with the ranking.

    `run` has the keys study, not_run (experiment -> message), seed and versions.
    """
    every = read_results(summaries)
    with house_style():
        if claims is not None:
            title, sections = (
                "Dictionary learning on graphs: which claims hold?",
                _reproduction(every),
            )
        elif len(every) == 1:
            (only,) = every.values()
            title, sections = only.caption, _study(only)
        else:
            title = f"Study {run['study']}"
            sections = [Section(results.caption, _study(results)) for results in every.values()]
    environment = Environment(
        loader=PackageLoader("graphdl.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(colour=colour, role=role, signs=VERDICT_SIGNS)
    page = environment.get_template("page.html").render(
        title=title,
        papers=[] if claims is None else read_verdicts(claims),
        not_run=run["not_run"],
        sections=[section for section in [*sections, _provenance(every, run)] if section.parts],
    )
    with atomic_path(output) as temporary:
        temporary.write_text(page, encoding="utf-8")
