"""The cataloger's pages."""
