"""Version 1. Each module is one section of the schema."""
