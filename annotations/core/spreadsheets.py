"""Text that stays text when a spreadsheet opens it."""

import re

# Apostrophes that are there already get one more, so that `unescaped` is exact.
_LIKE_A_FORMULA = r"'*\s*[=+\-@]"


def escaped(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a CSV cell as a formula."""
    return f"'{text}" if re.match(_LIKE_A_FORMULA, text) else text


def unescaped(cell: str) -> str:
    return cell[1:] if re.match(f"'{_LIKE_A_FORMULA}", cell) else cell
