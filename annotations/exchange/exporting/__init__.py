"""Writes the catalogue as a table, or as a IIIF collection."""
