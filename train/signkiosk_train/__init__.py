"""Data sets, networks, recipes, cross-validation and reports."""

import signkiosk_export  # noqa: F401 - it turns the libraries' telemetry off, which must come before their import
