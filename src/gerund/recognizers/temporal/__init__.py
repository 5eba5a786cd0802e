"""Learning actions from labelled video."""
