"""How far the search for duplicates has come."""

from dataclasses import dataclass
from datetime import timedelta

from annotations.duplicates.finding import current_bookmark
from annotations.jobs.services import jobs_of
from annotations.suggestions.embeddings import current_embeddings
from annotations.suggestions.tasks import suggest


@dataclass(frozen=True)
class Search:
    compared: int
    embedded: int
    seconds_each: float
    has_unread_pictures: bool

    @classmethod
    def now(cls) -> "Search":
        has_unread_pictures = jobs_of(suggest).unfinished().exists()  # first, or the last could slip between the two
        bookmark = current_bookmark()
        return cls(bookmark.compared, current_embeddings().count(), bookmark.seconds_each, has_unread_pictures)

    @property
    def time_left(self) -> timedelta | None:
        return timedelta(seconds=self.seconds_each * (self.embedded - self.compared)) if self.compared else None

    @property
    def is_finished(self) -> bool:
        return self.compared >= self.embedded and not self.has_unread_pictures
