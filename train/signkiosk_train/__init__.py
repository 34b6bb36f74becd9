"""Data sets, networks, recipes, cross-validation and reports."""
