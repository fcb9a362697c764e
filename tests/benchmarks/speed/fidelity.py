"""What the encoder's fast path costs in quality: titles for all of test.csv from its vectors, and from float32's.

The float32 vectors take most of the time, and are kept in the work folder.
"""

import json

import numpy as np
from pycocoevalcap.cider.cider import Cider

from annotations.collection.models import Painting
from annotations.suggestions import embeddings
from annotations.suggestions.models import Suggestions
from tests.benchmarks.speed.bench import measured, table
from tests.benchmarks.speed.suggestions import float32_loop, sheet_of, stored_vectors
from tests.benchmarks.titles import titled_rows, tokens


def run(bench):
    folder = bench.data / "paintings"
    rows = [row | {"file": folder / row["file"]} for row in titled_rows(folder / "test.csv")]
    with bench.trained() as home:
        if not (kept := bench.work / f"float32-{len(rows)}.npy").exists():
            np.save(kept, home.call(float32_loop, [row["file"] for row in rows], seconds=None)[0])
        exact = np.load(kept)
        measured(home, "import_collection", sheet_of(home, rows))
        ours = _cider_of_each(home, rows)
        cosines = np.vecdot(exact, stored_vectors(home, rows))
        home.call(_store_instead, {row["id"]: vector for row, vector in zip(rows, exact, strict=True)})
        theirs = _cider_of_each(home, rows)
    drops = theirs - ours
    drop = f"{drops.mean():.1f} ± {1.96 * drops.std() / len(drops) ** 0.5:.1f}"
    table(
        f"The fast path against float32, on {len(rows):,} paintings",
        ["mean cosine", "lowest", "CIDEr", "with float32", "drop, with its 95% interval"],
        [[f"{cosines.mean():.4f}", f"{cosines.min():.4f}", f"{ours.mean():.1f}", f"{theirs.mean():.1f}", drop]],
    )


def _cider_of_each(home, rows):
    measured(home, "worker", "--until-idle")
    query = "select museum_id, s.titles from collection_painting join suggestions_suggestions s on painting_id = id"
    stored = dict(home.query(query))
    references = {row["id"]: [tokens(row["title"])] for row in rows}
    firsts = {key: [tokens(json.loads(stored[key])[0]["text"])] for key in references}
    return 100 * Cider().compute_score(references, firsts)[1]


def _store_instead(vectors):
    images = dict(Painting.objects.filter(museum_id__in=vectors).values_list("image", "museum_id"))
    embeddings.current_embeddings().filter(image__in=images).delete()
    embeddings.save_image_vectors({image: vectors[key] for image, key in images.items()})
    Suggestions.objects.filter(image__in=images).delete()
