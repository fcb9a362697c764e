"""Embeddings, what the engines suggest, and what catalogers decide about it."""
