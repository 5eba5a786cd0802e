"""People's boxes and actions, in the formats of those who label and train."""
