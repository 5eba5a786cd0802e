"""Answers measured against labels."""
