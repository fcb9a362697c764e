"""A table that fits the page of a LaTeX paper."""

from collections.abc import Sequence

MOST_LINES_ON_A_PAGE = 35
LONGEST_UNWRAPPED = 40  # characters in a cell
CHARACTERS_IN_A_LINE = 65  # of an article's page

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "*": "{*}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "−": "$-$"}
    | {"α": r"$\alpha$", "ρ": r"$\rho$", "τ": r"$\tau$", "≤": r"$\le$", "≥": r"$\ge$"}
)


def latex_table(caption: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Long text wraps. A table that is still too wide shrinks, and one that is too long goes on over the page."""
    head, *body = (" & ".join(cell.translate(_ESCAPES) for cell in row) + r" \\" for row in [columns, *rows])
    caption = rf"\caption{{{caption.translate(_ESCAPES)}}}"
    wrapped_lines = sum(1 + max(map(len, row)) // LONGEST_UNWRAPPED for row in rows)
    if wrapped_lines > MOST_LINES_ON_A_PAGE:
        lines = [
            r"% Needs \usepackage{array, longtable}",
            r"{\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{_shared_out(columns, rows)}}}",
            *(caption + r" \\", r"\hline", head, r"\hline", r"\endfirsthead"),
            *(r"\hline", head, r"\hline", r"\endhead", *body, r"\hline"),
            r"\end{longtable}}",
        ]
    else:
        longest = [max(map(len, cells)) for cells in zip(columns, *rows, strict=True)]
        kinds = [r"p{18em}" if n > LONGEST_UNWRAPPED else "r" if place else "l" for place, n in enumerate(longest)]
        lines = [
            r"% Needs \usepackage{graphicx}",
            *(r"\begin{table}", r"\centering", caption),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(kinds)}}}",
            *(r"\hline", head, r"\hline", *body, r"\hline"),
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _shared_out(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Columns that share the line by the length of their cells, since a table of several pages cannot be shrunk."""
    needs = [
        2 + min(LONGEST_UNWRAPPED, max(map(len, [*heading.split(), *cells])))
        for heading, *cells in zip(columns, *rows, strict=True)
    ]
    line = max(sum(needs), CHARACTERS_IN_A_LINE)
    return "".join(
        rf">{{\{'raggedleft' if place else 'raggedright'}\arraybackslash}}p{{\dimexpr{need / line:.3f}\linewidth-7pt}}"
        for place, need in enumerate(needs)
    )
