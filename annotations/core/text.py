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


def storable_name(name: str) -> str:
    """A browser allows a file's name 255 characters, and a disk only as many bytes."""
    stem, dot, suffix = name.rpartition(".") if "." in name[-10:] else (name, "", "")
    return stem.encode()[:150].decode(errors="ignore") + dot + suffix
