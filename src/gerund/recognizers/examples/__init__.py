"""Actions from example photos."""
