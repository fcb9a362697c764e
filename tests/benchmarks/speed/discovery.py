"""The three quick parts of tag discovery, as commands, where a worker has read the tags' names already."""

from annotations.collection.models import Tag
from tests.benchmarks.speed.bench import measured, table
from tests.busy_museum import add_phrase_vectors

PARTS = ["candidates", "merges", "words"]


def run(bench):
    costs = []
    for size in bench.sizes:
        with bench.museum(size) as home:
            home.call(_read_the_tags)
            costs.append([measured(home, "retrain", "tags", "--discover", part) for part in PARTS])
    names = [f"`retrain tags --discover {part}`" for part in PARTS]
    table("Tag discovery", ["", *(f"{size:,}" for size in bench.sizes)], zip(names, *costs, strict=True))


def _read_the_tags():
    add_phrase_vectors([tag.subject for tag in Tag.objects.all()])
