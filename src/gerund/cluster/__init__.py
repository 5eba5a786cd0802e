"""Filling the library from many machines."""
