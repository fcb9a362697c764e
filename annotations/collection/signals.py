"""How later apps hear of changes, since this one may not import them. Sent inside the transaction."""

from django.dispatch import Signal

# With `painting_ids`: these were added or brought back, or have another picture.
pictures_changed = Signal()

# A tag entered the vocabulary, left it, or was changed.
vocabulary_changed = Signal()

# A painting has another artist or style, or an artist another name.
attribution_changed = Signal()
