"""Looking after what Gerund stores."""
