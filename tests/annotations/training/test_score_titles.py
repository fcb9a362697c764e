import json

import pytest
from django.core.management import CommandError

from tests.helpers import command

pytestmark = pytest.mark.django_db

KEYS = {"bleu1", "bleu2", "bleu3", "bleu4", "rouge_l", "cider", "meteor", "semantic"}
GOOD = '{"candidate": "a", "references": ["a"]}'
LINES = [
    json.dumps({"candidate": candidate, "references": references}, ensure_ascii=False)
    for candidate, references in [
        ("The Old\nCafé\u2028Terrace", ["the old café terrace"]),
        ("", ["Dawn", "Morning"]),
        ("富士山", ["富士の雪"]),
    ]
]


@pytest.fixture
def score(tmp_path, settings, tiny_sentence_encoder):
    settings.SENTENCE_ENCODER = str(tiny_sentence_encoder)

    def score(text, *options, encoding="utf-8"):
        (tmp_path / "titles.jsonl").write_bytes(text.encode(encoding))
        return command("score_titles", tmp_path / "titles.jsonl", *options)

    return score


def test_it_prints_every_metric_for_the_corpus_and_each_line(score):
    report = json.loads(score("\n".join(LINES), "--json"))

    perfect, empty, partial = report["items"]
    assert report["corpus"].keys() == KEYS
    assert perfect == pytest.approx(dict.fromkeys(KEYS, 100) | {"cider": 1000}, abs=1e-3)
    assert empty == dict.fromkeys(KEYS, 0)
    assert 0 < partial["rouge_l"] < 100
    assert report["corpus"]["cider"] == pytest.approx((1000 + partial["cider"]) / 3)
    assert "WordNet" in report["meteor_variant"]
    assert "multilingual" in report["notes"][-1]


@pytest.mark.parametrize(
    ("separator", "encoding"), [("\r\n", "utf-8-sig"), ("\r", "utf-16"), ("\n \n\n", "utf-8"), ("\n\ufeff", "utf-8")]
)
def test_a_file_as_people_save_it_scores_like_a_clean_one(score, separator, encoding):
    assert score(separator.join([*LINES, ""]), "--json", encoding=encoding) == score("\n".join(LINES), "--json")


def test_half_a_surrogate_pair_is_ignored(score):
    report = json.loads(score(r'{"candidate": "Dawn \ud83c", "references": ["Dawn"]}', "--json"))
    assert report["corpus"]["semantic"] == pytest.approx(100, abs=1e-3)


def test_the_table_names_the_variant_and_explains_a_lone_cider(score):
    table = score(GOOD)
    assert "ROUGE-L 100.0 100.0 100.0" in " ".join(table.split())
    assert "METEOR 2005" in table
    assert "0 for a file of one line" in table


@pytest.mark.parametrize(("title", "is_warned"), [("Woman with a Fan", False), ("Mulher com leque", True)])
def test_an_english_model_on_other_titles_is_pointed_out(score, title, is_warned):
    assert ("multilingual" in score(json.dumps({"candidate": title, "references": [title]}))) == is_warned


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"candidate": "a", "references": ["a"],}', "this is not valid JSON .* column"),
        (f"[{GOOD}]", "this is not a JSON object"),
        ('{"candidate": null, "references": ["a"]}', '"candidate" must be a text'),
        ('{"candidate": "a", "references": "a"}', '"references" must be a list'),
        ('{"candidate": "a", "references": []}', '"references" must be a list'),
        ('{"candidate": "a", "references": [1907]}', '"references" must be a list'),
        (GOOD.replace('"a"', f'"{"a " * 1001}"'), "a title is over the limit of 2,000"),
        (GOOD.replace('"a"', '"Café"'), "the text is not UTF-8"),
    ],
    ids=range(8),
)
def test_a_bad_line_is_named(score, line, cause):
    with pytest.raises(CommandError, match=f"titles.jsonl, line 3: {cause}"):
        score(f"{GOOD}\r\n\r\n{line}\r\n", encoding="cp1252")


def test_an_empty_or_missing_file_is_refused(score, tmp_path):
    with pytest.raises(CommandError, match="holds no titles"):
        score("\n")
    with pytest.raises(CommandError, match="No such file"):
        command("score_titles", tmp_path / "gone.jsonl")


def test_without_the_model_the_other_scores_can_be_had(score, settings, tmp_path):
    settings.SENTENCE_ENCODER = str(tmp_path / "gone")
    with pytest.raises(CommandError, match="--no-semantic"):
        score(GOOD)
    assert json.loads(score(GOOD, "--json", "--no-semantic"))["corpus"].keys() == KEYS - {"semantic"}
