"""Actions from how a video changes."""
