"""The report: one HTML page that needs no other file."""

import csv
from io import StringIO
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from graphdl.report import experiment_sections as experiment
from graphdl.report import paper_sections
from graphdl.report.document import ABSENT, Part, Row, Section, Table
from graphdl.report.results import Results
from graphdl.report.style import colour, house_style

# A sign as well as a colour, for readers who cannot tell the colours apart.
_SIGNS = {"reproduced": "✓", "not reproduced": "✗", "inconclusive": "?"}
_PAPERS = {
    "gdlr_": "GDLR: graph structured dictionary learning for regression",
    "sdl_": "SDL: dictionary learning for high dimensional graph signals",
}


def _verdicts(claims_csv: str, variants_csv: str) -> dict[str, list[dict[str, Any]]]:
    """Each paper's claims, with their variants."""
    claims, variants = ([*csv.DictReader(StringIO(text))] for text in (claims_csv, variants_csv))
    return {
        title: [
            claim | {"variants": [row for row in variants if row["id"] == claim["id"]]}
            for claim in claims
            if claim["id"].startswith(prefix)
        ]
        for prefix, title in _PAPERS.items()
    }


def _in_brief(results: Results) -> Section:
    parts: list[Part] = [
        experiment.data_sentence(results),
        experiment.left_out(results),
        *experiment.task_sections(results, folded=True),
        *experiment.details(results),
    ]
    return Section(results.caption, parts, folded=True)


def _own_study(results: Results) -> list[Section]:
    details: list[Part] = [experiment.data_sentence(results), experiment.left_out(results)]
    return [
        Section("Which method to use", experiment.advice(results)),
        *experiment.task_sections(results),
        Section("Details", [*details, *experiment.details(results)]),
    ]


def _provenance(every: dict[str, Results], run: dict[str, Any]) -> Section:
    versions = [Row([package, str(version)]) for package, version in run["versions"].items()]
    inputs = [
        Row([name, str(results.summary.seed), file, checksum])
        for name, results in every.items()
        for file, checksum in results.summary.checksums.items() or [(ABSENT, ABSENT)]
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


def _sections(every: dict[str, Results], study: str, has_claims: bool) -> tuple[str, list[Section]]:
    own = [results.in_own_unit() for results in every.values()]
    if has_claims:
        return "Dictionary learning on graphs: which claims hold?", [
            paper_sections.gdlr_section(every),
            paper_sections.sdl_section(every),
            paper_sections.extensions_section(every),
            Section("Each experiment", [*map(_in_brief, own)]),
        ]
    if len(own) == 1:
        return own[0].caption, _own_study(own[0])
    return f"Study {study}", [Section(results.caption, _own_study(results)) for results in own]


def page(every: dict[str, Results], claims: list[str], run: dict[str, Any]) -> str:
    """The page. It opens with the verdicts or, without `claims`, with the method to use.

    `claims` are the texts of claims.csv and claim-variants.csv. `run` has the keys study, seed,
    versions and not_run (experiment -> message).
    """
    with house_style():
        title, sections = _sections(every, run["study"], bool(claims))
    failed = {
        f"{method} in {name}": reason
        for name, results in every.items()
        for method, reason in results.summary.left_out.items()
        if reason.startswith("failed")
    }
    environment = Environment(
        loader=PackageLoader("graphdl.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(colour=colour, signs=_SIGNS)
    return environment.get_template("page.html").render(
        title=title,
        papers=_verdicts(*claims) if claims else {},
        not_run=run["not_run"] | failed,
        sections=[section for section in [*sections, _provenance(every, run)] if section.parts],
    )
