"""A IIIF Presentation 3 collection as static files: https://iiif.io/api/presentation/3.0/"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

import orjson
from django.utils.encoding import iri_to_uri
from django.utils.html import escape
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotations.collection.images import rendition_name
from annotations.collection.models import Image, Painting
from annotations.exchange.columns import FIELDS
from annotations.exchange.exporting.bundles import Bundle
from annotations.exchange.exporting.reading import Link, Work
from ml.images import DISPLAY, THUMBNAIL

Json = dict[str, Any]

COLLECTION, PAINTINGS = TOP_LEVEL = ("collection.json", "paintings")
CONTEXT = "http://iiif.io/api/presentation/3/context.json"
_RENDITIONS = {"display": DISPLAY, "thumbnail": THUMBNAIL}
_SHOWN = ("artist", "date", "style", "medium", "dimensions", "accession_number", "museum_id")
_RIGHTS_URI = re.compile(
    r"https?://(?:www\.)?(creativecommons\.org/(?:licenses|publicdomain)|rightsstatements\.org/(?:vocab|page))"
    r"/([\w-]+/\d\.\d(?:/(?:[a-z]{2}|igo)(?=/))?)"
)
_LICENCE_NAME = re.compile(r"CC0(?: 1\.0)?|CC[ -](BY(?:-NC)?(?:-SA|-ND)?) ([1-4]\.0|2\.5)", re.IGNORECASE)


def write_collection(bundle: Bundle, batches: Iterable[list[Work]], base_url: str) -> tuple[int, list[str]]:
    """Returns the number of manifests, and notes on the paintings that were left out."""
    count, left_out = 0, Counter[str]()
    head = {
        "@context": CONTEXT,
        "id": f"{base_url}/{COLLECTION}",
        "type": "Collection",
        "label": _label(_("Paintings")),
    }
    with bundle.alongside(COLLECTION) as collection:
        collection.write(orjson.dumps(head).removesuffix(b"}") + b',"items":[')
        for works in batches:
            # One restricted painting restricts its picture, whichever others show it.
            showing = Painting.objects.present().filter(image__in={work["image_id"] for work in works})
            restricted = set(showing.filter(restricted=True).values_list("image", flat=True))
            for work in works:
                if reason := _copy_pictures(bundle, work, restricted):
                    left_out[reason] += 1
                    continue
                described = manifest(work, base_url)
                with bundle.create(f"{PAINTINGS}/{work['id']}/manifest.json") as file:
                    file.write(orjson.dumps(described))
                reference = {key: described[key] for key in ("id", "type", "label", "thumbnail")}
                collection.write((b",\n" if count else b"\n") + orjson.dumps(reference))
                count += 1
        collection.write(b"\n]}\n")
    return count, [reason % {"count": f"{number:,}"} for reason, number in left_out.items()]


def _copy_pictures(bundle: Bundle, work: Work, restricted: set[int]) -> str:
    """Or says why not."""
    if not (image := work["image"]):
        return _("Left out, since they have no picture: %(count)s.")
    if work["restricted"] or image.pk in restricted:
        return _("Left out, since their pictures are restricted to staff: %(count)s.")
    for name in _RENDITIONS:
        if not bundle.copy_stored(rendition_name(image.sha256, name), f"{PAINTINGS}/{work['id']}/{name}.jpg"):
            return _("Left out, since storage has lost their pictures: %(count)s.")
    return ""


def manifest(work: Work, base_url: str) -> Json:
    """Without the unmapped columns and the catalogers' names, which are not for the public."""
    url, headings = f"{base_url}/{PAINTINGS}/{work['id']}", _headings(get_language())
    titles = [title["text"] for title in work["titles"]]
    label = _label(titles[0] if titles else work["accession_number"] or work["museum_id"] or _("Without a title"))
    facts = {"alternative_titles": titles[1:]} | {name: [work[name]] for name in _SHOWN}
    facts["tags"] = [link.label for link in work["tags"]]
    credit = list(filter(None, [work["credit_line"], work["rights"]]))
    described = {
        "@context": CONTEXT,
        "id": f"{url}/manifest.json",
        "type": "Manifest",
        "label": label,
        "summary": work["description"] and _value([work["description"]]),
        "metadata": [{"label": headings[name], "value": _value(texts)} for name, texts in facts.items() if any(texts)],
        "requiredStatement": credit and {"label": headings["credit"], "value": _value(credit)},
        "rights": rights_uri(work["rights"]),
        "thumbnail": [_picture(work["image"], url, "thumbnail")],
        "partOf": [{"id": f"{base_url}/{COLLECTION}", "type": "Collection"}],
        "items": [_canvas(work, url, label)],
    }
    return _without_blanks(described)


def _canvas(work: Work, folder_url: str, label: Json) -> Json:
    url, picture = f"{folder_url}/canvas", _picture(work["image"], folder_url, "display")
    painting = {"id": f"{url}/picture", "type": "Annotation", "motivation": "painting", "body": picture, "target": url}
    tags = [_tagging(link, f"{url}/tags/{number}", url) for number, link in enumerate(work["tags"], start=1)]
    canvas = {
        "id": url,
        "type": "Canvas",
        "label": label,
        "width": picture["width"],
        "height": picture["height"],
        "items": [{"id": f"{url}/page", "type": "AnnotationPage", "items": [painting]}],
        "annotations": tags and [{"id": f"{url}/tags", "type": "AnnotationPage", "items": tags}],
    }
    return _without_blanks(canvas)


def rights_uri(text: str) -> str:
    """Only where the text gives one licence or statement exactly. IIIF wants these two sites' URIs, with http."""
    uris = {f"http://{site.replace('/page', '/vocab')}/{terms}/" for site, terms in _RIGHTS_URI.findall(text)}
    if named := _LICENCE_NAME.fullmatch(text):
        terms = f"licenses/{named[1].lower()}/{named[2]}" if named[1] else "publicdomain/zero/1.0"
        uris.add(f"http://creativecommons.org/{terms}/")
    return uris.pop() if len(uris) == 1 else ""


def _tagging(link: Link, url: str, canvas: str) -> Json:
    body = [{"type": "TextualBody", "value": link.label, "format": "text/plain", "purpose": "tagging"}]
    if link.uri:
        body.append({"type": "SpecificResource", "source": iri_to_uri(link.uri), "purpose": "tagging"})
    annotation = {
        "id": url,
        "type": "Annotation",
        "motivation": "tagging",
        "body": body if link.uri else body[0],
        "target": canvas,
    }
    model = link.model_version and {"type": "Software", "name": f"Artionym, model version {link.model_version}"}
    return _without_blanks(annotation | {"generator": model})


def _picture(image: Image, url: str, rendition: str) -> Json:
    width, height = _RENDITIONS[rendition].fit(image.width, image.height)
    return {"id": f"{url}/{rendition}.jpg", "type": "Image", "format": "image/jpeg", "width": width, "height": height}


def _label(text: str) -> Json:
    return {"none": [text]}  # a catalogue does not say which language a title is in


def _value(texts: list[str]) -> Json:
    """Viewers read values as HTML, so one that could be taken for it is escaped."""
    return {"none": [f"<span>{escape(text)}</span>" if "<" in text else text for text in texts]}


@cache
def _headings(language: str) -> dict[str, Json]:
    """In the active language. Translating them anew would take as long as the rest of a manifest."""
    names = {name: str(field.label) for name, field in FIELDS.items()} | {"credit": _("Credit and rights")}
    return {name: {language: [text]} for name, text in names.items()}


def _without_blanks(properties: Json) -> Json:
    return {name: value for name, value in properties.items() if value}
