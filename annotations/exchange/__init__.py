"""Bringing the museum's files in."""
