import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotations.studies.models import DECOY, REAL, Rating, Study
from annotations.studies.oversight import set_excluded
from annotations.studies.rating import erase_rater
from annotations.studies.results.findings import Choice
from annotations.studies.results.observations import Observations
from annotations.studies.results.sections import SECTIONS
from tests.helpers import import_rows, run_jobs
from tests.simulated_studies import add_simulated_ratings, simulated_study

HEADINGS = "rater,panel,painting,title,rating\n"


def upload(user, content, into=None):
    url = reverse("ratings:add", args=[into.pk]) if into else reverse("ratings:import")
    file = SimpleUploadedFile("Survey.csv", content.encode() if isinstance(content, str) else content)
    return user.client.post(url, {"file": file}, follow=True).text


def export(user, study, name="ratings_file"):
    return user.client.get(reverse(f"studies:{name}", args=[study.pk])).getvalue()


def statistics(study):
    observations = Observations.of(study)
    return [
        (finding.sentences, finding.table)
        for version in sorted(study.versions)
        for section in SECTIONS.values()
        for finding in section.findings(observations, Choice(version))
    ]


@pytest.fixture
def study(ada):
    study = simulated_study(ada, [None] * 12, ["starter", "titles-1", REAL, DECOY])
    add_simulated_ratings(study, experts=5, others=6, hand=30)
    return study


def test_an_export_comes_back_with_equal_statistics(ada, study):
    shared = study.items.order_by("pk")[0]
    study.items.filter(pk=shared.pk).update(sources=["starter", "titles-1", REAL], title="=Café, “Noir”")
    Rating.objects.filter(pk=shared.ratings.earliest("pk").pk).update(score=None, comment="-hard\nto say")
    set_excluded(by=ada, rater=study.raters.earliest("pk"), excluded=True, reason="Too fast")
    erase_rater(rater=study.raters.get(pseudonym="N7"))

    exported = export(ada, study)
    assert "Ratings imported: 300." in upload(ada, exported)
    copy = Study.objects.get(is_imported=True)
    assert statistics(copy) == statistics(study)
    assert export(ada, copy) == exported
    assert "Ratings added: 0. Here already: 300." in upload(ada, exported, into=study)


def test_an_old_export_does_not_bring_back_a_rater_who_withdrew(ada, study):
    exported = export(ada, study)
    erase_rater(rater=study.raters.get(pseudonym="E2"))
    assert "“E2” is, or was, someone else" in upload(ada, exported, into=study)
    assert "“e2” is, or was, someone else" in upload(ada, exported.replace(b"\nE2,", b"\ne2,"), into=study)
    assert Rating.objects.count() == 300


def test_a_blank_sheet_is_filled_in_elsewhere_and_added_once(ada, study):
    headings, first, second, *rest = export(ada, study, "blank_sheet").decode("utf-8-sig").splitlines()
    filled = "\n".join(
        [headings, f"Eve,Expert{first[1:-1].lower()}4,Apt", f"Eve,expert{second[1:-1]}cannot judge,", *rest]
    )
    assert "Ratings added: 2. Here already: 0. Rows without a rating, which were passed over: 46." in upload(
        ada, filled, study
    )
    assert "Ratings added: 0." in upload(ada, filled, study)
    assert "Ratings added: 0." in upload(ada, filled.replace("Eve,", "eve,"), study)
    eve = study.raters.get(outside_id="Eve")
    assert (eve.pseudonym, set(eve.ratings.values_list("score", "comment"))) == ("E12", {(4, "Apt"), (None, "")})
    assert "Row 2: “Eve” has given this title another rating" in upload(ada, filled.replace("4,Apt", "5,Apt"), study)
    assert "no such title" in upload(ada, f"{HEADINGS}Eve,expert,p1,Unheard of,3", study)


def test_a_sheet_as_a_spreadsheet_saves_it(ada):
    lines = ["Our survey", "", "Rater;Panel;Painting ID;Title;Score;CIDEr;Room", "Zoë;Lay;7;Été à Paris;4,0;12,5;b"]
    text = "\r\n".join(lines)
    assert "These columns were not read: Room." in upload(ada, text.encode("utf-16"))
    rating = Rating.objects.get()
    assert (rating.rater.pseudonym, rating.rater.name, rating.score) == ("N1", "Zoë", 4)
    assert (rating.item.title, rating.item.scores) == ("Été à Paris", {"cider": 12.5})
    assert "Zoë" not in export(ada, Study.objects.get()).decode()


@pytest.mark.parametrize(("source", "models"), [("", "an unnamed model"), ("real", "none")])
def test_a_sheet_that_names_no_model_says_so_and_so_does_its_export(ada, source, models):
    upload(ada, f"source,{HEADINGS}{source},Eve,expert,1,Sea,3")
    upload(ada, export(ada, Study.objects.get()))
    first, again = Study.objects.all()
    for study in (first, again):
        assert f"Models: {models}." in ada.client.get(study.get_absolute_url()).text
        assert f"these models: {models}." in ada.client.get(reverse("studies:methods", args=[study.pk])).text


def test_another_case_makes_no_other_rater_group_or_model(ada):
    upload(ada, f"source,style_group,{HEADINGS}Net-2,Realism,Eve,expert,1,Sea,3\nnet 2,REALISM,eve,expert,2,Sky,4")
    study = Study.objects.get()
    assert (study.versions, study.groups, study.raters.count()) == (["Net-2"], ["Realism"], 1)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("rater,title\na,b", "lacks these columns: panel, painting, rating"),
        (HEADINGS, "holds no ratings"),
        (f"{HEADINGS}a,expert,1,Sea,3\na,expert,1,Sky,3.5", "Row 3: “rating” is “3.5”"),
        (f"{HEADINGS}a,curator,1,Sea,3", "Row 2: “panel” is “curator”"),
        (f"{HEADINGS},expert,1,Sea,3", "Row 2: “rater” is empty"),
        (f"{HEADINGS}a,expert,1,Sea, at Night,3", "more cells than there are headings"),
        (f"{HEADINGS}a,expert,1,Sea,3\na,expert,1,sea,4", "another answer in row 2"),
        (f"{HEADINGS}a,expert,1,Sea,3\na,lay,1,Sky,4", "gives “a” another “panel”"),
        ("rater,panel,painting,title,rating,cider\na,expert,1,Sea,3,inf", "must be a number"),
        ('rater,panel,painting,title,rating,cider\na,expert,1,Sea,3,"1,000"', "as 1 or as 1000"),
        ("rater,panel,painting,title,rating,score\na,expert,1,Sea,3,4", "mean the same"),
    ],
)
def test_a_faulty_file_is_refused_whole_with_the_cause(ada, content, reason):
    assert reason in upload(ada, content)
    assert not Study.objects.exists()


def test_a_worker_scores_the_titles_of_catalogued_paintings(ada, with_encoder, tmp_path):
    import_rows(tmp_path, {"colour": "red", "title": "Red Boats", "accession_number": "1921.4", "style": "Cubism"})
    page = upload(ada, f"{HEADINGS}a,expert,1921.4,Red Sky,3\na,expert,elsewhere,Sea,2")
    assert "Of their 2 paintings, this collection has 1." in page
    followed = ada.client.get(reverse("studies:job", args=[Study.objects.get().pk])).text
    assert all("Only the titles’ metrics are left" in shown for shown in (page, followed))
    run_jobs()
    here, elsewhere = Study.objects.get().items.order_by("pk")
    assert (here.sampled.group, here.scores["bleu1"], elsewhere.scores) == ("Cubism", pytest.approx(50), {})


def test_an_imported_study_can_be_renamed_and_offers_nothing_of_a_questionnaire(ada):
    upload(ada, HEADINGS + "Ann,expert,p1,Dawn,4\n")
    study = Study.objects.get()
    assert "Completion code" not in ada.client.get(reverse("studies:raters", args=[study.pk])).text
    settings = reverse("studies:edit", args=[study.pk])
    assert list(ada.client.get(settings).context["form"].fields) == ["name"]
    ada.client.post(settings, {"name": "On paper"})
    assert Study.objects.get().name == "On paper"
