"""Tidies what people type or import, without changing what it says."""

import re
import unicodedata

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff\ud800-\udfff]")


def paragraphs(text: str) -> str:
    if text.isascii() and text.isprintable():  # as most of the million cells of an import are
        return text.strip()
    lines = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).splitlines()
    return "\n".join(line.rstrip() for line in lines).strip()


def one_line(text: str) -> str:
    return " ".join(paragraphs(text).split())


def distinct_lines(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(one_line, text.splitlines()))))
