"""WordNet and word vectors."""
