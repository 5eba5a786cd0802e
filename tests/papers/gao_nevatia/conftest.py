"""The captioned world of the tests of discovery."""

from concepts.conftest import glove, language, one_of_each, world

__all__ = ["glove", "language", "one_of_each", "world"]
