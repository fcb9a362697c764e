"""Text that stays text when a spreadsheet opens it."""

import re

# Apostrophes that are there already get one more, so that `unescaped` is exact.
_LIKE_A_FORMULA = re.compile(r"'*\s*[=+\-@]")


def escaped(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a CSV cell as a formula."""
    return f"'{text}" if _LIKE_A_FORMULA.match(text) else text


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _LIKE_A_FORMULA.match(cell, 1) else cell
