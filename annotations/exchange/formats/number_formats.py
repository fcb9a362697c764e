"""Numbers and dates as a spreadsheet shows them (ECMA-376, part 1, 18.8.31), for the formats that catalogues use."""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from itertools import takewhile

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_DIGITS = ("0", "#", "?")
# Shown as each computer's regional settings have it: the two built-in short dates, and the system's long date.
_REGIONAL = re.compile(r"mm-dd-yy|m/d/yy h:mm|\[\$-(F800|x-sysdate)\].*")
_FOREIGN_NAMES = re.compile(r"\[\$-\w*(?<!09)\].*(mmm|ddd)", re.IGNORECASE)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)  # room for the largest number that a cell can hold


def plain_number(number: float) -> str:
    return str(number) if isinstance(number, int) else f"{Decimal(f'{number:.15g}'):f}"


def plain_date(moment: object) -> str:
    return str(moment).removesuffix(" 00:00:00")


def shown_number(number: float, code: str) -> str | None:
    """None for a fraction, an exponent, a condition or a scale."""
    tokens = _first_section(code)
    if (number < 0 and ";" in code) or re.search(r"\[[<>=]", code) or {"/", "E", "e"} & set(tokens):
        return None
    is_general = [token.lower() in ("general", "@") for token in tokens]
    if any(is_general):
        return "".join(plain_number(number) if yes else _literal(t) for t, yes in zip(tokens, is_general, strict=True))

    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, fraction = ([token for token in part if token in _DIGITS] for part in (tokens[:point], tokens[point:]))
    if not whole or re.search(r",(?![0#?])", "".join(token for token in tokens if len(token) == 1)):
        return None
    value = abs(Decimal(plain_number(number))) * 100 ** tokens.count("%")
    before, _point, after = f"{_ROUNDING.quantize(value, Decimal(10) ** -len(fraction)):f}".partition(".")
    before = before.lstrip("0").zfill(whole.count("0"))
    if "," in tokens:
        before = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", before)
    before, after = before.rjust(len(whole)), after.rstrip("0").ljust(fraction.count("0"), "0").ljust(len(fraction))
    surplus = len(before) - len(whole) + 1  # the first placeholder takes the digits that the others cannot
    digits = iter([before[:surplus], *before[surplus:], *after])
    shown = (next(digits).strip() if token in _DIGITS else _literal(token) for token in tokens if token != ",")
    return "-" * (number < 0) + "".join(shown)


def shown_date(moment: object, code: str) -> str | None:
    """None for a duration, and where the look depends on the computer or on a language other than English."""
    if not isinstance(moment, date | time) or _REGIONAL.fullmatch(code) or _FOREIGN_NAMES.search(code):
        return None
    tokens = _first_section(code)
    lowered = [token.lower() for token in tokens]
    full = datetime.fromisoformat(f"1900-01-01 {moment}" if isinstance(moment, time) else str(moment))
    hour = (full.hour % 12 or 12) if "am/pm" in lowered else full.hour
    numbers = {"m": full.month, "d": full.day, "h": hour, "s": full.second}
    names = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}
    shown = []
    for position, token in enumerate(lowered):
        if token in names:
            shown.append(full.strftime(names[token]))
        elif token[0] in numbers and len(token) <= 2:
            number = full.minute if _is_minute(lowered, position) else numbers[token[0]]
            shown.append(str(number).zfill(len(token)))
        elif token[0] in "ymdhse0":
            return None
        else:
            shown.append(_literal(tokens[position]))
    return "".join(shown)


def _is_minute(tokens: list[str], position: int) -> bool:
    """An `m` is the month, except after hours or before seconds."""
    before, after = ("".join(t[0] for t in part if t[0] in "ymdhs") for part in (tokens[:position], tokens[position:]))
    return after.startswith("ms") or (after.startswith("m") and before.endswith("h"))


@lru_cache(maxsize=256)
def _first_section(code: str) -> list[str]:
    return list(takewhile(lambda token: token != ";", _TOKEN.findall(code)))


def _literal(token: str) -> str:
    if currency := re.fullmatch(r"\[\$([^-]*).*\]", token):
        return currency[1]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)
