from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.history import recording
from annotations.collection.models import Action, Change
from annotations.collection.terms import Entry, enter_terms
from annotations.core.errors import Refusal
from annotations.exchange.formats.grids import SHEET_SUFFIXES
from annotations.exchange.vocabulary.listing import Listing
from annotations.exchange.vocabulary.sheets import read_terms
from annotations.exchange.vocabulary.skos import SYNTAXES, read_concepts

MAX_MEGABYTES = 20
MAX_TERMS = 25_000
SUFFIXES = sorted({*SHEET_SUFFIXES, *SYNTAXES})


@dataclass(frozen=True)
class Report:
    change: Change  # unsaved, if the file had nothing new
    entries: list[tuple[str, Entry]]  # each with its place in the file
    notes: list[str]


def load_vocabulary(*, by: User, path: Path, language: str = "") -> Report:
    """Adds the file's terms as one change. `language` chooses among the labels of a SKOS file."""
    listing = _read(path, language)
    if not listing.items:
        raise Refusal(_("%(file)s lists no terms.") % {"file": path.name})
    if len(listing.items) > MAX_TERMS:
        raise Refusal(
            _("%(file)s has %(count)s terms, and the limit is %(limit)s. Load only the part that pictures can show.")
            % {"file": path.name, "count": f"{len(listing.items):,}", "limit": f"{MAX_TERMS:,}"}
        )
    with recording(Change(action=Action.LOAD_VOCABULARY, user=by, note=path.name)) as ledger:
        entered = iter(enter_terms(ledger, [item.term for item in listing.items if not item.problem]))
    entries = [
        (item.place, Entry(item.term, remarks=[item.problem]) if item.problem else next(entered))
        for item in listing.items
    ]
    return Report(ledger.change, entries, listing.notes)


def _read(path: Path, language: str) -> Listing:
    if path.suffix.lower() not in SUFFIXES:
        raise Refusal(
            _("%(file)s is neither a sheet nor a SKOS file. Its name must end in one of: %(suffixes)s.")
            % {"file": path.name, "suffixes": " ".join(SUFFIXES)}
        )
    if path.stat().st_size > MAX_MEGABYTES * 1024**2:
        raise Refusal(_("%(file)s is over the limit of %(limit)s MB.") % {"file": path.name, "limit": MAX_MEGABYTES})
    return read_concepts(path, language) if path.suffix.lower() in SYNTAXES else read_terms(path)
