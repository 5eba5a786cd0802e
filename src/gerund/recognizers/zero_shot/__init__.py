"""Actions from their names alone."""
