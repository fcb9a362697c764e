import pytest

from annotations.suggestions.models import ModelVersion
from annotations.training import reports
from annotations.training.models import Evaluation
from ml.metrics.names import METRICS

VERSION = ModelVersion(kind="titles", number=1)


def group(name, judged, trained_on):
    scored = {"scores": {"cider": 50.0}, "intervals": {"cider": [40.0, 60.0] if judged > 1 else [50.0, 50.0]}}
    return {"name": name, "judged": judged, "artists": 1, "works": {"train": trained_on, "val": 0, "test": 0}, **scored}


def details(*groups):
    results = {"groups": groups, "methods": [{"scores": dict.fromkeys(METRICS, 1.0)}]}
    return reports.details(Evaluation(version=VERSION, results=results))


def test_one_painting_gives_no_interval():
    (by_group, *_tables), _charts = details(group("Realism", 1, 5), group("Cubism", 9, 8))
    assert [row[2] for row in by_group.rows] == ["50.0", "50.0 (40.0 to 60.0)"]


@pytest.mark.parametrize(("sizes", "charts"), [((5, 8), 2), ((0, 0), 1)])
def test_scores_are_plotted_against_training_sizes_that_differ(sizes, charts):
    assert len(details(group("Realism", 9, sizes[0]), group("Cubism", 9, sizes[1]))[1]) == charts
