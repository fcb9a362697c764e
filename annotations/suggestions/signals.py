"""Receivers only queue a job."""

from django.dispatch import Signal

decided = Signal()
version_promoted = Signal()
