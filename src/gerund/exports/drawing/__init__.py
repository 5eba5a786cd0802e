"""Answers as something to look at."""
