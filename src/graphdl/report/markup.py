"""A table as Markdown and as LaTeX."""

import re

from graphdl.report.document import Table

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"±": r"$\pm$", "σ": r"$\sigma$", "α": r"$\alpha$", "β": r"$\beta$", "–": "--", "\n": " "}
    | {
        "−": "$-$",
        "×": r"$\times$",
        "²": "$^2$",
        "³": "$^3$",
        "°": r"$^\circ$",
        "µ": r"$\mu$",
        "†": r"\dag{}",
    }
)


def _latex_text(text: str) -> str:
    """Beyond accented Latin letters, pdfLaTeX needs packages, so others are given by number."""
    return re.sub(
        r"[^\x20-\x7e\xc0-\xcf\xd1-\xdd\xdf-\xef\xf1-\xfd]",
        lambda m: f"{{[U+{ord(m[0]):04X}]}}",
        text.translate(_LATEX),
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


def as_latex(table: Table, label: str) -> str:
    """A `table*` environment that needs no package, and that `\\ref{tab:LABEL}` refers to."""
    key = re.sub(r"[^A-Za-z0-9_.-]", "-", label)
    header, *body = (
        " & ".join(_latex_text(cell) for cell in line) + r" \\" for line in _lines(table)
    )
    return "\n".join(
        [
            r"\begin{table*}",
            r"\centering\footnotesize",
            rf"\caption{{{_latex_text(table.caption)}. {_latex_text(table.note)}}}",
            rf"\label{{tab:{key}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
            *(r"\hline", header, r"\hline", *body, r"\hline"),
            r"\end{tabular}",
            r"\end{table*}",
            "",
        ]
    )
