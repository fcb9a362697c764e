import pytest

from annotations.jobs.models import Job
from annotations.suggestions.embeddings import save_image_vectors
from tests.helpers import import_rows
from tests.ml.tags.paper.scenes import description, scene


@pytest.fixture
def collection(with_encoder, tmp_path):
    """Imports made-up paintings. Their embeddings are made up too, since the tiny encoder sees nothing."""

    def collection(count, columns=lambda number, shown: {}):
        made = [scene(number) for number in range(count)]
        rows = []
        for number, (shown, picture, _vector) in enumerate(made):
            picture.save(tmp_path / f"{number}.png")
            rows.append({"file": f"{number}.png", "description": description(number, shown), **columns(number, shown)})
        paintings = import_rows(tmp_path, *rows)
        save_image_vectors({painting.image_id: each[2] for painting, each in zip(paintings, made, strict=True)})
        Job.objects.all().delete()
        return paintings

    return collection
