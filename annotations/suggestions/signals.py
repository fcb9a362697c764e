"""Receivers only queue a job."""

from django.dispatch import Signal

decided = Signal()
pictures_embedded = Signal()
version_promoted = Signal()
