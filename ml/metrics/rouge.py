"""ROUGE-L as the COCO caption toolkit computes it."""

from collections.abc import Sequence

from ml.metrics.tokens import Tokens

BETA = 1.2  # how much more recall counts than precision


def rouge_l(candidate: Tokens, references: Sequence[Tokens]) -> float:
    """The best precision and the best recall may come from different references."""
    precision = recall = 0.0
    for reference in references:
        if shared := _longest_common_subsequence(candidate, reference):
            precision = max(precision, shared / len(candidate))
            recall = max(recall, shared / len(reference))
    return (1 + BETA**2) * precision * recall / (recall + BETA**2 * precision) if recall else 0.0


def _longest_common_subsequence(first: Tokens, second: Tokens) -> int:
    """The usual table, with each row held as the bits of one integer: a zero wherever the row's value rises."""
    places: dict[str, int] = {}
    for place, token in enumerate(first):
        places[token] = places.get(token, 0) | 1 << place
    row = full = (1 << len(first)) - 1
    for token in second:
        if matches := row & places.get(token, 0):
            row = ((row + matches) | (row - matches)) & full
    return len(first) - row.bit_count()
