r"""Several values in one cell: `a|b`. A bar inside a value is `\|`, and backslashes before any bar are doubled."""

import re
from collections.abc import Sequence

_BAR = re.compile(r"(?<!\\)(\\*)\|")
_BAR_OR_END = re.compile(r"(?<!\\)(\\*)(\||\Z)")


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
