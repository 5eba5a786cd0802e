"""Actions from their verbs' attributes."""
