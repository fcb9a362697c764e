import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.collection.names import tag_ids
from annotations.collection.provenance import Origin, provenance, titled
from annotations.collection.services import set_deleted
from annotations.collection.vocabulary import merge_tags
from annotations.core.errors import Refusal
from annotations.suggestions.decisions import decide_tag
from annotations.training.labels import Labels, labels_of, title_labels
from annotations.training.material import Material
from annotations.training.models import Placement
from annotations.training.splits import assign_splits
from annotations.training.styles import PAPERS_GROUPS, StyleGroups, save_style_groups
from ml.progress import no_progress
from tests.helpers import command, import_rows, import_sheet
from tests.small_museum import patterned, small_museum

pytestmark = pytest.mark.usefixtures("with_encoder")


def splits():
    assign_splits(no_progress)
    return dict(Placement.objects.values_list("painting__museum_id", "split"))


def row(folder, name, seed, size=(64, 48), **values):
    return {"id": name, "file": patterned(folder / f"{name}.png", seed, size=size).name, "title": name, **values}


def test_a_split_is_drawn_once_by_the_setting_and_a_sheet_overrules_it(tmp_path, settings):
    settings.SPLIT_SHARES = (50, 0, 50)
    import_sheet(tmp_path, *(row(tmp_path, f"p{number}", number) for number in range(20)))
    drawn = splits()
    assert set(drawn.values()) == {"train", "test"}

    settings.SPLIT_SHARES = (100, 0, 0)
    assert splits() == drawn
    import_sheet(tmp_path, {"id": "p0", "split": "val"})
    assert splits() == drawn | {"p0": "val"}


def test_copies_stay_on_one_side_and_count_once(tmp_path):
    rows = [row(tmp_path, "copy", 1, (200, 150), split="train"), row(tmp_path, "first", 1, split="test")]
    import_sheet(tmp_path, *rows, row(tmp_path, "other", 2, split="train"))
    assert splits() == {"first": "test", "copy": "test", "other": "train"}
    import_sheet(tmp_path, row(tmp_path, "late copy", 2, (120, 90), split="test"))
    assert splits()["late copy"] == "train"

    material = Material.current("titles")
    assert (len(material.train), len(material.judged)) == (1, 1)


def test_a_copy_of_a_deleted_painting_takes_its_side(tmp_path, cleo):
    import_sheet(tmp_path, row(tmp_path, "first", 1, split="train"))
    splits()
    set_deleted(by=cleo, painting_id=Placement.objects.get().pk, deleted=True)
    import_sheet(tmp_path, row(tmp_path, "new scan", 1, (200, 150), split="test"))
    assert splits()["new scan"] == "train"


@pytest.mark.parametrize(("val", "test", "watched", "judged"), [(6, 6, 6, 6), (9, 0, 0, 9), (9, 2, 0, 11)])
def test_what_an_engine_may_watch_never_judges_it(tmp_path, val, test, watched, judged):
    command("import_collection", small_museum(tmp_path, train=3, val=val, test=test))
    splits()
    material = Material.current("titles")
    assert (len(material.train), len(material.val), len(material.judged)) == (3, watched, judged)


def test_only_peoples_titles_are_references():
    origins = {
        "Sans titre": Origin.IMPORT,
        "Accepted": Origin.ACCEPTED,
        "The museum's": Origin.IMPORT,
        "Translation": Origin.IMPORT,
        "Own": Origin.PERSON,
        "Edited": Origin.EDITED,
    }
    titles = [titled(text, provenance(origin)) for text, origin in origins.items()]
    assert title_labels(titles) == Labels(references=["The museum's", "Own", "Edited"], taught="Own")
    assert title_labels(titles[:2]) == Labels(references=[], taught="Accepted")


def test_a_rejection_follows_its_tag_into_a_merge(tmp_path, cleo):
    tagged, rejected, _unknown = import_rows(
        tmp_path, {"colour": "red", "tags": "boat|ship"}, {"colour": "blue"}, {"colour": "teal"}
    )
    decide_tag(by=cleo, label="boat", accepted=[], rejected=[rejected.pk])
    ids = tag_ids(["boat", "ship"])
    merge_tags(by=cleo, into_id=ids["ship"], tag_ids=[ids["boat"]])
    assert dict(labels_of("tags")) == {tagged.pk: Labels(["ship"]), rejected.pk: Labels(rejected=["ship"])}


@pytest.mark.parametrize(
    ("style", "group"),
    [
        ("Ukiyo_e", "Ukiyo-e"),
        ("PopArt", "Pop Art and Minimalism"),
        ("Naive_Art_Primitivism", "Impressionism"),
        ("ArtNouveau(Modern)", "Symbolism and Art Nouveau"),
        ("Dutch Golden Age|Baroque", "Baroque and Rococo"),
        ("MagicRealism", "Other"),
        ("", "Other"),
    ],
)
def test_spellings_of_a_style_fall_into_its_group(style, group):
    assert StyleGroups.current().group_of(style) == group


@given(st.sampled_from([(name, style) for name, styles in PAPERS_GROUPS.items() for style in styles]), st.data())
def test_case_and_spacing_never_move_a_style(pair, data):
    name, style = pair
    respelled = data.draw(st.sampled_from([str.upper, str.lower]))(style).replace(" ", data.draw(st.text(" _-")))
    assert StyleGroups(PAPERS_GROUPS).group_of(respelled) == name


def test_style_groups_can_be_replaced_and_must_not_overlap():
    save_style_groups(groups=[("Japan", ["Shin-hanga", "Ukiyo-e"])])
    assert StyleGroups.current().names == ["Japan", "Other"]
    with pytest.raises(Refusal, match="“ukiyo_e” is in both"):
        save_style_groups(groups=[("Japan", ["Ukiyo-e"]), ("Prints", ["ukiyo_e"])])
    assert StyleGroups.current().group_of("shin hanga") == "Japan"
