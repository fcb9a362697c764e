"""What a picture's path says about it. Only WikiArt's layout says anything: `Style/artist_title-year.jpg`."""

import re
from pathlib import PurePosixPath

from annotations.collection.models import MAX_NAME_LENGTH
from annotations.core.text import one_line

_NAME = re.compile(
    r"(?P<artist>[^\W\d_][^_\s]*)_(?P<title>\S*?)(?:(?:(?<=_)|-)(?P<year>1\d{3}|20[0-2]\d)(?:-\d{1,2})?)?(?:\(\d+\))?"
)
# Most styles end so. The paper's other ones are named in full.
_STYLE = re.compile(r"\w+(ism|_Art|_painting|_Renaissance|_Modern)|Baroque|Rococo|Ukiyo_e|Art_\w+", re.IGNORECASE)
_MACHINE_MADE = re.compile(r"(_?mg|img|image|dsc[a-z]?|dcim|pxl|mvimg|gopr|dji|sam|p|pict?|photo|scan)[-_]?[\d_-]*")
_NO_TITLE = re.compile(r"not[-_](detected|identified)[-_\d]*")
_PARTICLES = frozenset({"da", "de", "del", "della", "den", "der", "di", "du", "la", "le", "ter", "the", "van", "von"})


def details_from(path: PurePosixPath) -> dict[str, str]:
    """Nothing unless the name is unmistakable: under a style's folder, or with a full name and a year."""
    folder, match = path.parent.name, _NAME.fullmatch(path.stem)
    if not (folder and match and path.stem == path.stem.lower()) or _MACHINE_MADE.fullmatch(match["artist"]):
        return {}
    if not (
        _STYLE.fullmatch(re.sub("[- ]", "_", folder))
        or ("-" in match["artist"] and match["year"] and folder[0].isupper())
    ):
        return {}
    is_title = not (_NO_TITLE.fullmatch(match["title"]) or _MACHINE_MADE.fullmatch(match["title"]))
    title = re.sub(r"[-_]+", " ", match["title"]).strip() if is_title else ""
    first, *others = match["artist"].split("-")
    details = {
        "style": folder.replace("_", " "),
        "artist": " ".join([first.title(), *(name if name in _PARTICLES else name.title() for name in others)]),
        "title": title[:1].upper() + title[1:],
        "date": match["year"] or "",
    }
    return {name: one_line(text)[:MAX_NAME_LENGTH] for name, text in details.items() if text}
