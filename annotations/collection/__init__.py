"""The catalogue: paintings, artists, tags and pictures, with their history."""
