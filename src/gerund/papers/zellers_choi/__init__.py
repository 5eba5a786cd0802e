"""Zellers and Choi, 2017: verb attributes."""
