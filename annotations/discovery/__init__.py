"""Finding a vocabulary in old descriptions, and the drift in it."""
