"""How later apps hear of changes, since this one may not import them. Sent inside the transaction."""

from django.dispatch import Signal

# With `painting_ids`: these were added or brought back, or have another picture.
pictures_changed = Signal()

# A tag came into use, went out of use, or was renamed.
vocabulary_changed = Signal()
