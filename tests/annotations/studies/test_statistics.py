import csv
import html
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from annotations.collection.undo import undo
from annotations.studies import tidy
from annotations.studies.models import DECOY, REAL, Panel, Rating
from annotations.studies.results.findings import Choice
from annotations.studies.results.observations import Observations
from annotations.studies.results.sections import SECTIONS
from ml.statistics.ratings import Ratings
from tests.helpers import last_revisions
from tests.simulated_studies import GROUPS, add_simulated_ratings, simulated_study


@pytest.fixture
def rated(ada, paintings):
    study = simulated_study(ada, paintings + [None] * 26, ["starter", "titles-1", REAL, DECOY])
    add_simulated_ratings(study, experts=5, others=6)
    return study


def findings(observations, **choice):
    every = (section.findings(observations, Choice(**{"version": "starter"} | choice)) for section in SECTIONS.values())
    return {finding.key: finding for found in every for finding in found}


def rows(finding):
    return {row[0]: list(row[1:]) for row in finding.table.rows}


def scores(source="starter", **filters):
    given = Rating.objects.filter(**filters).select_related("item")
    return [rating.score for rating in given if source in rating.item.sources]


def test_the_papers_tables_hold_what_the_ratings_say(rated):
    found, group = findings(Observations.of(rated)), GROUPS[2]
    everyone, experts = (
        scores(item__sampled__group=group),
        scores(item__sampled__group=group, rater__panel=Panel.EXPERT),
    )
    assert list(rows(found["means"])) == [*GROUPS, "All"]
    assert rows(found["means"])[group][:4] == pytest.approx([3, 33, np.mean(everyone), np.std(everyone, ddof=1)])
    assert rows(found["means"])[group][6] == pytest.approx(np.mean(experts))

    held_out = rated.held_out_scores["starter"]
    assert rows(found["percentages"])[group][1] == pytest.approx(20 * np.mean(experts))
    assert rows(found["percentages"])[group][3:] == list(held_out[group].values())

    means = [np.mean(scores(item__sampled__group=name)) for name in GROUPS]
    expected = stats.pearsonr(means, [held_out[name]["cider"] for name in GROUPS])
    assert rows(found["across-groups"])["CIDEr"][:5] == pytest.approx(
        [10, expected.statistic, *expected.confidence_interval(), expected.pvalue]
    )


def test_the_tests_are_scipys_on_the_models_titles(rated):
    found = findings(Observations.of(rated))
    given = {rater: scores(rater=rater) + scores("titles-1", rater=rater) for rater in rated.raters.order_by("pk")}
    experts, others = list(given.values())[:5], list(given.values())[5:]
    expected = stats.mannwhitneyu(np.mean(experts, axis=1), np.mean(others, axis=1))
    assert rows(found["panels"])["Each rater’s mean"][2::2] == pytest.approx([expected.statistic, expected.pvalue])
    with pytest.warns(UserWarning, match="p-value"):
        statistic = stats.anderson_ksamp(experts, variant="midrank").statistic
    assert rows(found["experts"])["Experts"] == [5, 300, pytest.approx(statistic), "< 0.001"]
    smallest = min(stats.mannwhitneyu(a, b).pvalue for a in experts for b in experts)
    assert min(p for row in rows(found["pairs"]).values() for p in row if p) == pytest.approx(10 * smallest)


def test_the_sentences_find_the_simulated_effects(rated):
    found = findings(Observations.of(rated), metric="semantic")
    assert found["differences"].sentences[0].startswith("People rate “titles-1” above “starter”, by 0.")
    assert re.match("Semantic has the highest.*significant at 5% for Semantic.$", found["across-titles"].sentences[0])
    assert "none is significant" in found["across-groups"].sentences[0]
    assert "does not show that they agree" in found["panels"].sentences[0]
    leads = [row[-1] for row in found["disagreements-with-semantic"].table.rows]
    assert leads[:5] == sorted(leads[:5], reverse=True)
    assert min(leads[:5]) > 0 > max(leads[5:])


def test_a_shared_title_counts_for_both_versions(rated):
    for item in rated.items.all():
        item.sources = {"starter": ["starter", "titles-1"], "titles-1": [REAL]}.get(item.sources[0], item.sources)
        item.save()
    found = findings(Observations.of(rated))
    assert rows(found["sources"])["starter"] == rows(found["sources"])["titles-1"]
    assert found["differences"].sentences[0] == "starter and titles-1 gave the same titles."


def test_panels_are_compared_on_the_titles_that_both_rated(rated):
    whole = Observations.of(rated)
    ratings, is_expert = whole.ratings, whole.is_expert[whole.ratings.rater]
    # Everyone gives the first paintings 5 and the others 1 or 2, but the experts have seen only the first.
    alike = replace(whole, ratings=replace(ratings, score=np.where(ratings.painting < 5, 5, 1 + ratings.item % 2)))
    found = findings(alike.where(~is_expert | (ratings.painting < 5)))["panels"]
    assert "the ratings do not vary" in found.sentences[0]
    assert found.sentences[-1].endswith("which leaves 10.")

    found = findings(whole.where(ratings.rater >= 3))["panels"]
    assert "at least 3 raters in each panel" in found.sentences[0]
    assert "Each rater’s mean" not in rows(found)
    assert "first row" not in found.table.note


def test_experts_who_rated_different_titles_are_not_simply_said_to_differ(rated):
    whole = Observations.of(rated)
    dealt = whole.where(whole.ratings.painting % 2 == whole.ratings.rater % 2)
    for found, has_caveat in ((findings(whole), False), (findings(dealt), True)):
        assert {"same titles" in found[key].sentences[-1] for key in ("experts", "pairs")} == {has_caveat}


def test_an_inverse_relation_and_smoothed_scores_are_called_so(rated):
    whole = Observations.of(rated)
    assert "smoothed" not in findings(whole)["across-titles"].table.note
    for title in whole.titles:
        title.scores.update(bleu4=0.01 / title.scores["semantic"])
    found = findings(whole)["across-titles"]
    assert found.sentences[0].endswith("for BLEU-4 (inversely), Semantic.")
    assert "smoothed" in found.table.note


def test_neighbouring_ranks_are_no_disagreement(rated):
    whole = Observations.of(rated).from_sources("starter")
    ranks = whole.ratings.means_by(whole.ratings.item)[1].argsort(kind="stable").argsort()
    for title, rank in zip(whole.rated_titles, ranks, strict=True):
        title.scores.update(cider=float(rank ^ 1))  # swaps each with its neighbour
    assert not findings(whole)["disagreements-with-cider"].cards


def test_a_painting_whose_import_was_undone_keeps_its_picture_but_loses_its_link(ada, rated, paintings):
    before = list(tidy.ratings_csv(rated))
    undo(by=ada, revisions=last_revisions())
    assert list(tidy.ratings_csv(rated)) == before
    assert ada.client.get(paintings[0].get_absolute_url()).status_code == 404
    assert not any(title.url for title in Observations.of(rated).titles)
    page = ada.client.get(reverse("studies:titles", args=[rated.pk])).text
    assert paintings[0].get_absolute_url() not in page
    assert paintings[0].image.sha256 in page


def test_any_few_ratings_give_sentences_and_never_nan(rated):
    whole = Observations.of(rated)
    painting_of = dict(zip(whole.ratings.item, whole.ratings.painting, strict=True))

    @settings(max_examples=40)
    @given(
        raters=st.sets(st.integers(0, 10), max_size=8),
        items=st.sets(st.integers(0, 119), max_size=40),
        scale=st.lists(st.integers(1, 5), min_size=1, max_size=3),
    )
    def check(raters, items, scale):
        cells = [
            (scale[rater * item % len(scale)], rater, item, painting_of[item]) for rater in raters for item in items
        ]
        few = replace(whole, ratings=Ratings(*np.array(cells, int).reshape(-1, 4).T))
        for finding in findings(few).values():
            assert finding.sentences
            text = " ".join([*finding.sentences, finding.table.as_csv() if finding.table else ""])
            assert not re.search(r"\b(nan|inf|None)\b", text)

    with np.errstate(divide="raise", invalid="raise"):
        check()


def test_an_empty_panel_and_a_constant_metric_are_named(ada):
    study = simulated_study(ada, [None] * 6)
    for section in SECTIONS:
        page = ada.client.get(reverse("studies:section", args=[study.pk, section]))
        assert "Not enough data: there are no ratings." in page.text
    add_simulated_ratings(study, experts=0, others=3)
    for item in study.items.all():
        study.items.filter(pk=item.pk).update(scores=item.scores | {"bleu4": 0})
    found = findings(Observations.of(study))
    assert "Experts: not enough data, since there are no ratings." in found["means"].sentences
    one_group = Observations.of(study).by_group()[GROUPS[0]]
    assert "share one style group" in findings(one_group)["means"].sentences[-1]
    assert found["panels"].sentences == ["Not enough data: no title has been rated by both panels."]
    assert found["experts"].sentences == ["Not enough data: it takes at least 2 experts with 5 ratings or more."]
    assert "BLEU-4: not enough data, since the score is the same throughout." in found["across-titles"].table.note


def test_every_table_and_chart_can_be_had_as_a_file(ada, rated, paintings):
    files = {}
    for section in SECTIONS:
        page = ada.client.get(reverse("studies:section", args=[rated.pk, section]), {"version": "titles-1"}).text
        urls = list(map(html.unescape, re.findall(r'(?:href|hx-get)="([^"]+\.(?:csv|tex|svg|html)\?[^"]+)"', page)))
        assert sum(".csv" in url for url in urls) == sum(".tex" in url for url in urls) == page.count("<table")
        assert sum(".svg" in url for url in urls) == page.count("chart-place")
        files |= {re.search(r"([^/]+)\?", url)[1]: ada.client.get(url) for url in urls}
    assert {response.status_code for response in files.values()} == {200}
    table = list(csv.reader(io.StringIO(files["means.csv"].content.decode("utf-8-sig"))))
    assert float(table[-1][3]) == pytest.approx(np.mean(scores("titles-1")))
    assert r"$\tau$ from & $\tau$ to" in files["across-titles.tex"].text
    assert not ElementTree.fromstring(files["titles-by-cider.svg"].content).findall(".//{*}a")
    links = re.findall(r'<a href="([^"]+)"', files["titles-by-cider.html"].text)
    assert sorted(links) == sorted(painting.get_absolute_url() for painting in paintings)


def test_the_report_stands_alone_and_names_nobody(ada):
    study = simulated_study(ada, [None] * 12, ["starter", REAL], instructions="<script>Look well")
    add_simulated_ratings(study, experts=4, others=4)
    study.raters.update(outside_id="Worker-17")
    report = ada.client.get(reverse("studies:report", args=[study.pk])).text
    assert not re.search(r'(src|href)="[^#]|<script|Worker-17|\bnan\b', report)
    assert "192 ratings" in report
    assert report.count("<svg") == 12
    assert b"Worker-17" not in ada.client.get(reverse("studies:ratings_file", args=[study.pk])).getvalue()
