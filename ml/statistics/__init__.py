"""Statistics of ratings from 1 to 5. SciPy is imported where it is needed, since that takes most of a second."""
