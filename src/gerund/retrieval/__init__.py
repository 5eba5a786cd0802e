"""Search: an index over the library's vectors, and queries of it."""
