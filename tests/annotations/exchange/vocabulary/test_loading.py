import json
import socket

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import Graph

from annotations.collection.models import Change, Tag
from annotations.collection.names import tag_key
from annotations.collection.undo import undo
from annotations.collection.vocabulary import add_tag, merge_tags
from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.exchange.vocabulary import loading
from tests.helpers import import_rows

EX = "http://example.org/"
SKOS = "http://www.w3.org/2004/02/skos/core#"
THESAURUS = f"""
@prefix skos: <{SKOS}> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix : <{EX}> .
:scheme a skos:ConceptScheme ; skos:prefLabel "Subjects"@en .
:1 a skos:Concept ; skos:prefLabel "harbour"@en-GB, "harbor"@en, "haven"@nl ; skos:altLabel "port"@en, "rede"@nl .
:2 xl:prefLabel [ xl:literalForm "café"@en ] ; xl:altLabel :coffee .
:coffee xl:literalForm "coffee house" .
:3 skos:prefLabel "molen"@nl .
:4 skos:prefLabel "old"@en ; <http://www.w3.org/2002/07/owl#deprecated> true .
"""


def rdf_xml(entities, label):
    return f"""<!DOCTYPE rdf:RDF [{entities}]>
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="{SKOS}">
    <skos:Concept rdf:about="{EX}1"><skos:prefLabel>{label}</skos:prefLabel></skos:Concept></rdf:RDF>"""


@pytest.fixture
def load(cleo, tmp_path):
    def load(content, name="terms.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return loading.load_vocabulary(by=cleo, path=tmp_path / name, **options)

    return load


def vocabulary():
    return {tag.label: (tag.synonyms, tag.uris) for tag in Tag.objects.in_use()}


def outcomes(report):
    return [entry.outcome for _place, entry in report.entries]


@pytest.mark.parametrize(("suffix", "syntax"), [("ttl", "turtle"), ("rdf", "xml"), ("nt", "nt"), ("jsonld", "json-ld")])
def test_every_syntax_of_skos_gives_the_same_tags(load, suffix, syntax):
    text = Graph().parse(data=THESAURUS).serialize(format=syntax)
    report = load("\ufeff" + text.replace("\n", "\r"), f"terms.{suffix}")
    assert vocabulary() == {"harbor": (["harbour", "port"], [EX + "1"]), "café": (["coffee house"], [EX + "2"])}
    assert {place: entry.remarks for place, entry in report.entries if entry.outcome == "refused"} == {
        EX + "3": ["It has no label in “en”."],
        EX + "4": ["It is marked as deprecated."],
    }


def test_the_language_can_be_chosen_and_a_second_one_adds_synonyms(load):
    with pytest.raises(Refusal, match=r"no labels in “fr”\. It has: en, nl"):
        load(THESAURUS, "terms.ttl", language="fr")
    load(THESAURUS, "terms.ttl", language="en-GB")
    load(THESAURUS, "terms.ttl", language="NL")
    assert vocabulary()["harbour"][0] == ["harbor", "port", "haven", "rede"]


def test_json_ld_is_read_from_named_graphs_and_xml_with_its_own_entities(load):
    concept = {"@id": "urn:x:2", "name": "sky"}
    load(json.dumps({"@context": {"name": SKOS + "prefLabel"}, "@id": EX, "@graph": [concept]}), "terms.json")
    load(rdf_xml('<!ENTITY s "sea">', "&s;"), "terms.xml")
    assert vocabulary() == {"sky": ([], []), "sea": ([], [EX + "1"])}


@pytest.mark.parametrize("kind", ["network", "disk"])
def test_nothing_is_fetched_for_a_file(load, tmp_path, kind):
    (tmp_path / "context.json").write_text('{"@context": {}}')
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = (tmp_path / "context.json").as_uri()
        if kind == "network":
            address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        contexts = [address, [{}, [address]], {"@import": address}, {"a": {"@id": EX, "@context": address}}]
        files = [(json.dumps({"@context": c, "a": {SKOS + "prefLabel": "x"}}), "a.jsonld") for c in contexts]
        for content, name in [*files, (rdf_xml(f'<!ENTITY s SYSTEM "{address}">', "&s;"), "a.rdf")]:
            with pytest.raises(Refusal, match="nothing is ever fetched"):
                load(content, name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


NESTED_ENTITIES = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(5))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.csv", "sea\nsky\n", "no column headed “label”"),
        ("a.csv", "label\n", "lists no terms"),
        ("a.csv", "label,Label\na,b\n", "two columns headed"),
        ("a.csv", "label\na\nb\nc\n", "has 3 terms, and the limit is 2"),
        ("a.csv", "label\n" + "a" * 2**20, "limit of 1 MB"),
        ("a.pdf", "%PDF", "neither a sheet nor a SKOS file"),
        ("a.ttl", "<a> <b> .", "could not be read as Turtle"),
        ("a.ttl", '<a> <b> "é" .'.encode("cp1252"), "UTF-8"),
        ("a.ttl", "<a> <b> <c> .", "no SKOS concepts"),
        ("a.json", "{", "could not be read as JSON-LD"),
        ("a.rdf", rdf_xml(NESTED_ENTITIES, "&e5;"), "entities unfold"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_loaded_is_refused_with_its_cause(load, monkeypatch, name, content, reason):
    monkeypatch.setattr(loading, "MAX_TERMS", 2)
    monkeypatch.setattr(loading, "MAX_MEGABYTES", 1)
    with pytest.raises(Refusal, match=reason):
        load(content, name)
    assert not Tag.objects.exists()


def test_a_sheet_as_a_spreadsheet_saves_it(load):
    rows = [
        "Our subjects;;;",
        "",
        " Preferred Term ;altLabel;altLabel;URL",
        f'Café;"bar; inn";"pub\nbistro"; {EX}1',
        ";;;",
    ]
    load("\r\n".join(rows).encode("utf-16"))
    assert vocabulary() == {"Café": (["bar", "inn", "pub", "bistro"], [EX + "1"])}


def test_a_load_only_adds_says_what_it_left_out_and_is_undone_as_one(load, cleo, tmp_path):
    import_rows(tmp_path, {"tags": "sea|sky|ship"})
    add_tag(by=cleo, label="crane", uri=EX + "bird")
    before = vocabulary()
    rows = [f"SEA,ocean|sky,{EX}sea", "sky,,", f"crane,,{EX}machine", "boat,ship|raft,", "raft,,", "x,,nowhere", ",a,"]

    report = load("\n".join(["label,synonyms,uri", *rows, "Blake, William,,,x"]))

    assert outcomes(report) == ["updated", "unchanged", "refused", "added", "added", "refused", "refused", "refused"]
    assert vocabulary() == before | {"sea": (["ocean"], [EX + "sea"]), "boat": ([], []), "raft": ([], [])}
    assert report.entries[0][1].remarks == ["“sky” is already a tag of its own."]
    undo(by=cleo, revisions=report.change.revisions.all())
    assert vocabulary() == before


def test_a_merged_term_is_not_brought_back_by_its_thesaurus(load, cleo):
    thesaurus = f"label,uri\nboat,{EX}1\nship,{EX}2\n"
    load(thesaurus)
    merge_tags(by=cleo, into_id=Tag.objects.get(label="boat").pk, tag_ids=Tag.objects.values_list("pk", flat=True))
    assert outcomes(load(thesaurus)) == ["unchanged", "unchanged"]


awkward = st.text("aÉ北;,|\\\"'=- ", min_size=1, max_size=5).map(one_line).filter(bool)


@settings(max_examples=30)
@given(st.lists(awkward, min_size=1, max_size=7, unique_by=tag_key), st.integers(1, 3))
def test_the_download_loads_again_unchanged_here_and_alike_elsewhere(load, cleo, names, size):
    with transaction.atomic():
        for start in range(0, len(names), size):
            label, *synonyms = names[start : start + size]
            add_tag(by=cleo, label=label, synonyms=synonyms)
            Tag.objects.filter(label=label).update(uri=f"{EX}{start}", other_uris=[EX + "a;b", EX + "c"])
        before, content = vocabulary(), b"".join(cleo.client.get(reverse("vocabulary:download")))
        assert load(content).change.pk is None
        transaction.set_rollback(True)
    with transaction.atomic():
        load(content)
        assert vocabulary() == before
        transaction.set_rollback(True)


def test_the_page_reports_each_outcome_and_keeps_the_language_after_a_refusal(cleo):
    def upload(**data):
        file = SimpleUploadedFile("<b>.ttl", THESAURUS.encode())
        return cleo.client.post(reverse("vocabulary:load"), {"file": file, **data}).content.decode()

    assert 'value="fr"' in upload(language="fr")
    page = upload()
    assert all(text in page for text in ("2 added", "2 refused", "marked as deprecated", "&lt;b&gt;.ttl"))
    assert reverse("review:undo_change", args=[Change.objects.get().pk]) in page
    assert "changed nothing" in upload()


def test_a_table_copied_from_markdown_ends_with_its_fence(load):
    fenced = "Here it is:\n```csv\nlabel,synonyms\nharbor,port\n```\n\n"
    with pytest.raises(Refusal, match="goes on after the ``` that ends its table: “Anything else"):
        load(f"{fenced}Anything else?\n")
    load(fenced)
    assert vocabulary() == {"harbor": (["port"], [])}


def test_spaces_around_the_values_of_json_ld_lose_nothing(load):
    labels = [{"@value": " harbor ", "@language": " en"}, {"@value": "haven", "@language": "nl "}]
    graph = [
        {"@id": f" {EX}1 ", "skos:prefLabel ": labels},
        {"@id": f"{EX}all", "@type": [" skos:ConceptScheme "], "skos:prefLabel": "Subjects"},
    ]
    load(json.dumps({"@context": {"skos": f"{SKOS} "}, "@graph": graph}), "terms.jsonld")
    assert vocabulary() == {"harbor": ([], [f"{EX}1"])}
    with pytest.raises(Refusal, match="nothing is ever fetched"):
        load(json.dumps({"@context ": f" {EX}context", "@graph": graph}), "terms.jsonld")
