import csv
import html
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from annotations.studies.models import DECOY, REAL, Panel, Rating
from annotations.studies.results.findings import Choice
from annotations.studies.results.observations import Observations
from annotations.studies.results.sections import SECTIONS
from ml.statistics.ratings import Ratings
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
        few = Observations(**vars(whole) | {"ratings": Ratings(*np.array(cells, int).reshape(-1, 4).T)})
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
    assert "at least 4 raters in each panel" in found["panels"].sentences[0]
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
    assert "Worker-17" not in ada.client.get(reverse("studies:ratings_file", args=[study.pk])).text


def test_a_page_asks_no_more_of_the_database_for_more_ratings(ada, rated, django_assert_max_num_queries):
    for name in ("statistics", "methods", "study", "raters", "titles", "links", "ratings_file"):
        with django_assert_max_num_queries(16):
            assert ada.client.get(reverse(f"studies:{name}", args=[rated.pk])).status_code == 200
