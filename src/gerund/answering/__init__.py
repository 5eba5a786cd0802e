"""The one pipeline from observations to answers."""
