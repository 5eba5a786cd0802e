"""A count with its noun, for messages."""


def some(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
