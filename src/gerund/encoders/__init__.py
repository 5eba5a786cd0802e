"""Frames and phrases to unit vectors."""
