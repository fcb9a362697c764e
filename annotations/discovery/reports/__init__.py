"""A run's results as tables and charts, for the pages and the benchmark."""
