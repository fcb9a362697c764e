"""Loading the vocabulary from a sheet or a SKOS file, and downloading it."""
