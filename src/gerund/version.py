"""The release, which pyproject.toml reads too."""

VERSION = "0.3.0"
