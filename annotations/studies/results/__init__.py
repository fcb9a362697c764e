"""A study's ratings as findings: for each a plain sentence, with its table and chart."""
