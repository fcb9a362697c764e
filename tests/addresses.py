"""An address for every URL that answers a GET, for the tests and the benchmarks. `make_busy` fills in the braces."""

from django.urls import URLResolver, get_resolver

# These show more as the museum has more.
LISTS = """
    /paintings/  /paintings/{painting}/  /paintings/{painting}/edit/  /paintings/{painting}/similar/
    /names/artist/?q=a  /names/tag/?q=subject  /review/{painting}/  /artists/
    /paintings/duplicates/  /paintings/duplicates/different/  /api/v1/duplicates/  /api/v1/distinctions/
    /tags/  /tags/{edited_tag}/  /tags/merge/?{compared_tags}  /tags/review/?tag=skyline  /tags/download/
    /history/  /history/{import_change}/  /history/{review_change}/
    /imports/  /imports/{import}/  /exports/  /jobs/  /jobs/status/  /models/  /models/styles/  /people/  /tokens/
    /discovery/  /discovery/?decided  /discovery/merges/
    /studies/  /studies/new/  /studies/{draft}/pick/  /studies/{study}/titles/  /studies/{study}/preview/?begun
    /studies/{study}/links/  /studies/{study}/comments/  /studies/{study}/raters/  /studies/{study}/raters.csv
    /studies/{study}/raters/{rater}/  /studies/{study}/ratings.csv  /studies/{study}/blank-sheet.csv
    /studies/{study}/statistics/methods/  /studies/{study}/report.html  /rate/{link}/

    /api/v1/paintings/  /api/v1/paintings/{painting}/  /api/v1/paintings/{painting}/similar/
    /api/v1/imports/  /api/v1/imports/{import}/rows/  /api/v1/exports/  /api/v1/tags/  /api/v1/artists/
    /api/v1/suggestions/  /api/v1/suggestions/by-tag/?tag=skyline  /api/v1/decisions/
    /api/v1/changes/  /api/v1/revisions/  /api/v1/jobs/  /api/v1/workers/  /api/v1/models/
    /api/v1/studies/  /api/v1/open-studies/  /api/v1/studies/{draft}/picks/  /api/v1/studies/{study}/titles/
    /api/v1/studies/{study}/links/  /api/v1/studies/{study}/raters/  /api/v1/studies/{study}/ratings/
    /api/v1/studies/{study}/ratings/file/  /api/v1/rate/{link}/rater/
"""
OTHERS = """
    /  /health  /sign-in/  /password/  {invitation}  /api/  /api/v1/schema/  /add/  /add/arrived/
    /images/{sha256}/thumbnail.jpg  /images/{sha256}/original  /images/{sha256}/zoom/  /images/{sha256}/zoom/0/0_0.jpg
    /paintings/meaning/  /paintings/duplicates/progress/  /review/  /review/{painting}/evidence/
    /review/{painting}/heat-map/?tag=skyline  /review/{painting}/heat-map.png?tag=skyline
    /tags/add/  /tags/load/  /exports/{export}/  /exports/{export}/file/
    /models/{titles_version}/  /models/{tags_version}/  /models/{titles_version}/chart/0/
    /models/titles/retrain/  /models/titles/progress/  /models/tags/automatic/
    /discovery/words/  /discovery/experiments/  /discovery/words/progress/  /discovery/runs/{words}/1/charts/0/
    /discovery/runs/{words}/0/tables/0.csv  /discovery/runs/{words}/0/tables/0.tex
    /discovery/runs/{experiments}/reconstructions.png
    /studies/{study}/  /studies/{study}/design/  /studies/{study}/job/  /studies/{study}/links/{link_id}/
    /studies/import/  /studies/{study}/import/  /studies/{study}/statistics/  /studies/{study}/statistics/metrics/
    /studies/{study}/statistics/panels/  /studies/{study}/statistics/sources/
    /studies/{study}/statistics/groups/means.csv  /rate/{link}/withdraw/  /rate/{link}/{seat}/0.jpg

    /api/v1/images/{sha256}/thumbnail/  /api/v1/images/{sha256}/display/  /api/v1/images/{sha256}/original/
    /api/v1/imports/{import}/  /api/v1/exports/{export}/  /api/v1/exports/{export}/file/  /api/v1/tags/{tag}/
    /api/v1/paintings/{painting}/suggestions/  /api/v1/changes/{import_change}/  /api/v1/jobs/{batch}/
    /api/v1/models/{titles_version}/  /api/v1/engines/  /api/v1/studies/{study}/  /api/v1/studies/{study}/statistics/
    /api/v1/rate/{link}/  /api/v1/rate/{link}/pictures/0/
"""


def routes(resolver=None, prefix="", arguments=()):
    """Every URL's full name, the names of its arguments, and its view."""
    for pattern in (resolver or get_resolver()).url_patterns:
        own = (*arguments, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern, f"{prefix}{pattern.namespace}:" if pattern.namespace else prefix, own)
        else:
            yield f"{prefix}{pattern.name}", own, pattern.callback


def methods_of(view):
    """Those of one of the API's resources. A page has none to tell."""
    return set(getattr(view, "initkwargs", {}).get("operations", ())) - {"head"}
