"""Ratings that were collected elsewhere, or exported from a study."""
