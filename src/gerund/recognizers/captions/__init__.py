"""Actions from captioned photos."""
