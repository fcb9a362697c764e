"""What a file says of its terms."""

from dataclasses import dataclass, field

from annotations.collection.terms import Term


@dataclass(frozen=True)
class Item:
    place: str  # where to look for it: "row 12", or a concept's URI
    term: Term
    problem: str = ""  # why it cannot be loaded


@dataclass
class Listing:
    items: list[Item]
    notes: list[str] = field(default_factory=list)
