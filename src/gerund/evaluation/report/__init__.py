"""`gerund eval`'s report: one HTML page, with its plots and pictures inside."""
