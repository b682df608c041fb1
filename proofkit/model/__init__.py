"""Documents, verdicts and results, as plain data."""
