"""A table as Markdown and as LaTeX."""

import re

from graphdl.report.document import Table

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"±": r"$\pm$", "σ": r"$\sigma$", "α": r"$\alpha$", "β": r"$\beta$", "–": "--", "\n": " "}
)


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", text).replace("\n", " ")


def _lines(table: Table) -> list[list[str]]:
    body = [
        [f"{row.cells[0]}, {row.remark}" if row.remark else row.cells[0], *row.cells[1:]]
        for row in table.rows
    ]
    return [table.header, *body]


def as_markdown(table: Table) -> str:
    header, *body = (f"| {' | '.join(map(_markdown_text, line))} |" for line in _lines(table))
    rule = "|:--|" + "--:|" * (len(table.header) - 1)
    caption = f"**{_markdown_text(table.caption)}**"
    return "\n".join([caption, "", header, rule, *body, "", _markdown_text(table.note), ""])


def as_latex(table: Table) -> str:
    """A `table*` environment that needs no package."""
    header, *body = (
        " & ".join(cell.translate(_LATEX) for cell in line) + r" \\" for line in _lines(table)
    )
    return "\n".join(
        [
            r"\begin{table*}",
            r"\centering\footnotesize",
            rf"\caption{{{table.caption.translate(_LATEX)}. {table.note.translate(_LATEX)}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
            *(r"\hline", header, r"\hline", *body, r"\hline"),
            r"\end{tabular}",
            r"\end{table*}",
            "",
        ]
    )
