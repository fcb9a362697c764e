"""The REST API: the pages’ services, forms and roles, as JSON."""
