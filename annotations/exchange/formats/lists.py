r"""Several values in one cell: `a|b`. A bar inside a value is `\|`, and backslashes before any bar are doubled."""

import re
from collections.abc import Sequence

_BAR = re.compile(r"(?<!\\)(\\*)\|")
_BAR_OR_END = re.compile(r"(?<!\\)(\\*)(\||\Z)")
_IN_PLACE_OF_A_BAR = re.compile(r"[;\r\n]+")


def joined(items: Sequence[str]) -> str:
    plain = "|".join(items)
    if "\\" not in plain and plain.count("|") < max(len(items), 1):
        return plain
    *leading, last = items
    return "|".join([*(_BAR_OR_END.sub(_protected, item) for item in leading), _BAR.sub(_protected, last)])


def _protected(match: re.Match[str]) -> str:
    return match[1] * 2 + ("\\|" if match[0].endswith("|") else "")


def parted(cell: str) -> list[str]:
    if "\\" not in cell:
        return cell.split("|")
    first, *rest = _BAR.split(cell)
    items = [first]
    for backslashes, text in zip(rest[::2], rest[1::2], strict=True):
        items[-1] += backslashes[: len(backslashes) // 2]
        if len(backslashes) % 2:
            items[-1] += f"|{text}"
        else:
            items.append(text)
    return items


def parted_terms(cell: str) -> list[str]:
    """Tags and synonyms, which people also part by semicolons or lines. Never by commas: "Blake, William" is one."""
    return parted(cell) if "|" in cell else _IN_PLACE_OF_A_BAR.split(cell)


def joined_terms(terms: Sequence[str]) -> str:
    """A closing bar keeps a lone term's semicolon from being read as a separator."""
    return joined([*terms, ""] if len(terms) == 1 and ";" in terms[0] else terms)
