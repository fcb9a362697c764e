"""Picks, from the frequent phrases of the descriptions, those that name something to be seen in the pictures."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict

from ml.engines import Subject, Work
from ml.tags.matching import Matcher
from ml.tags.measures import Marks, Scores
from ml.tags.mining.itemsets import LONGEST, Concordance, Itemset, TooManyItemsets, frequent, labelled
from ml.tags.mining.mentions import Mention, mentions
from ml.tags.mining.sentences import Description
from ml.tags.prompts import MANNER_PHRASES, subject_vectors
from ml.tags.vocabulary import starter_subjects
from ml.text import words
from ml.training import Workshop
from ml.vectors import best_first, unit

LOW_SUPPORT = 0.002
FEWEST_WORKS = 10
FEWEST_PAINTINGS = 4  # with the phrase, and as many without
SHORTLIST = 150  # reading a name takes the encoder a while
EXAMPLES = 8
FOLDS = 5

# Shares of a phrase's sentences, mentions or paintings.
AS_A_PHRASE = 0.5
ALONE = 0.4
WITHIN_A_LONGER_PHRASE = 0.7
NAMING_THE_MAKER = 0.1

SUBJECT_WEIGHT = 0.15


@dataclass(frozen=True)
class Candidate:
    itemset: Itemset
    visibility: float  # 0 to 1: mostly the two below, and a little for a name that sounds like a subject
    learnt: float  # how well a classifier finds the paintings, as the area under its ROC curve
    named: float  # how well the name alone finds them, likewise
    examples: list[int]  # positions of the works that show it best


def frequent_phrases(descriptions: Sequence[Description], support: float | None, more_stop_words: str) -> list[Itemset]:
    """Without a support it takes a low one, and then shorter phrases where formulaic prose would give too many."""

    def up_to(longest: int, support: float) -> list[Itemset]:
        return labelled(frequent(descriptions, support, more_stop_words=more_stop_words, longest=longest), descriptions)

    if support:
        return up_to(LONGEST, support)
    low = max(LOW_SUPPORT, FEWEST_PAINTINGS / max(1, sum(map(len, descriptions))))
    for longest in range(LONGEST, 1, -1):
        with suppress(TooManyItemsets):
            return up_to(longest, low)
    return up_to(1, low)


def candidates(
    itemsets: Sequence[Itemset],
    works: Sequence[Work],
    descriptions: Sequence[Description],
    workshop: Workshop,
    decided: Collection[frozenset[str]] = (),
) -> list[Candidate]:
    """The most visible first. `works` and `descriptions` run in step."""
    workshop.progress("Looking for the phrases in the pictures", 0, 1)
    named = {each: rows for each, rows in _names(itemsets, works, descriptions).items() if each.lemmas not in decided}
    if not named:
        return []
    marks = np.zeros((len(works), len(named)), bool)
    for column, rows in enumerate(named.values()):
        marks[rows, column] = True
    pictures = np.stack([work.vector for work in works])
    folds = _folds(works)
    learnt = _area_under_curve(marks, cross_val_predict(Ridge(), pictures, marks - marks.mean(axis=0), cv=folds))

    best = best_first(_cautious(learnt, marks), SHORTLIST)
    shortlist, marks, learnt = [list(named)[column] for column in best], marks[:, best], learnt[best]
    subjects = [Subject(itemset.label) for itemset in shortlist]
    matcher = Matcher(workshop.embed_starter_phrases, workshop.embed_phrases, subjects)
    matches = matcher.matches(pictures)[:, np.array([matcher.place_of(subject.label) for subject in subjects])]
    by_name, like_a_subject = _area_under_curve(marks, matches), _likeness_to_subjects(subjects, workshop)
    seen = (_cautious(learnt, marks) + _cautious(by_name, marks)) / 2
    visibility = (1 - SUBJECT_WEIGHT) * seen + SUBJECT_WEIGHT * like_a_subject
    return [
        Candidate(
            shortlist[tag],
            float(visibility[tag]),
            float(learnt[tag]),
            float(by_name[tag]),
            examples=sorted(named[shortlist[tag]], key=lambda row: -matches[row, tag])[:EXAMPLES],
        )
        for tag in best_first(visibility, len(shortlist))
    ]


def _names(
    itemsets: Sequence[Itemset], works: Sequence[Work], descriptions: Sequence[Description]
) -> dict[Itemset, list[int]]:
    """The itemsets that are used as whole names of something other than artist and style, with their works."""
    concordance = Concordance(descriptions)
    found = {each: list(mentions(each.lemmas, concordance)) for each in itemsets if each.together >= AS_A_PHRASE}
    in_longer: defaultdict[frozenset[str], int] = defaultdict(int)
    for itemset, its_mentions in found.items():
        for part in map(frozenset, combinations(itemset.lemmas, len(itemset.lemmas) - 1)):
            in_longer[part] = max(in_longer[part], len(its_mentions))
    makers = [set(words(f"{work.artist} {work.style}")) for work in works]

    def is_a_name(itemset: Itemset, its_mentions: list[Mention], rows: list[int]) -> bool:
        its_words = set(words(itemset.label))
        by_that_maker = sum(its_words <= makers[row] for row in rows)
        return (
            FEWEST_PAINTINGS <= len(rows) <= len(works) - FEWEST_PAINTINGS
            and sum(mention.stands_alone for mention in its_mentions) >= ALONE * len(its_mentions)
            and in_longer[itemset.lemmas] < WITHIN_A_LONGER_PHRASE * len(its_mentions)
            and (itemset.label.islower() or by_that_maker < NAMING_THE_MAKER * len(rows))
        )

    rows = {itemset: sorted({mention.description for mention in found[itemset]}) for itemset in found}
    return {itemset: rows[itemset] for itemset in found if is_a_name(itemset, found[itemset], rows[itemset])}


def _likeness_to_subjects(subjects: Sequence[Subject], workshop: Workshop) -> Scores:
    """A fresco or a city's school is easy to recognise too, but is not what the picture shows."""
    starters = subject_vectors(starter_subjects(), workshop.embed_starter_phrases)
    manners, usual = workshop.embed_starter_phrases(MANNER_PHRASES), starters.mean(axis=0)
    meanings = unit(subject_vectors(subjects, workshop.embed_phrases) - usual)
    to_subject, to_manner = ((meanings @ unit(rows - usual).T).max(axis=1) for rows in (starters, manners))
    return np.clip(2 * (to_subject - to_manner), 0, 1)


def _folds(works: Sequence[Work]) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """An artist stays in one fold, so that a hand cannot pass for a subject, unless there are only a few artists."""
    hands = [work.artist or str(row) for row, work in enumerate(works)]
    if np.unique(hands, return_counts=True)[1].max() > len(works) / FOLDS:
        hands = list(map(str, range(len(works))))
    return list(GroupKFold(FOLDS).split(hands, groups=hands))


def _area_under_curve(marks: Marks, scores: Scores) -> Scores:
    """For each tag, the chance that a painting with it outscores one without."""
    count = marks.sum(axis=0)
    ranks = (rankdata(scores.reshape(marks.shape), axis=0) * marks).sum(axis=0)
    return (ranks - count * (count + 1) / 2) / (count * (len(marks) - count))


def _cautious(areas: Scores, marks: Marks) -> Scores:
    """Less about one standard error, since a few paintings may agree by luck."""
    return areas - np.sqrt(areas * (1 - areas) / marks.sum(axis=0))
