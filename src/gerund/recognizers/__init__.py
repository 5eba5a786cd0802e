"""Each way to score actions, behind one protocol."""
