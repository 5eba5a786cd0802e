"""Cells that stay text when a spreadsheet opens them."""

from typing import Any


def safe_cell(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def plain_cell(text: str) -> str:
    """Undo `safe_cell`, so that a table from Gerund reads back as it was."""
    return text[1:] if safe_cell(text[1:]) == text and len(text) > 1 else text
