"""Frame scores to segments."""
