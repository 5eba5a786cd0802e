"""Attributes of verbs (Zellers and Choi, 2017)."""
