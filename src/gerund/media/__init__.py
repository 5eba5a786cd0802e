"""Files to upright RGB frames with timestamps."""
