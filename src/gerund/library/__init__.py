"""Keep vectors by content, and find them again."""
