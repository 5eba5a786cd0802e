"""The types and the arithmetic that every part shares."""
