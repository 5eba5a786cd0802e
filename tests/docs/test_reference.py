"""docs/cli.md is the commands' help. To rewrite it: python tests/docs/test_reference.py"""

from pathlib import Path

import typer

from gerund.cli.main import build_app

PAGE = Path(__file__).parents[2] / "docs" / "cli.md"
OPENING = """# Command reference

This page is each command's `--help`. Results go to standard output and messages to standard error.
The exit status is 0 when all went well, 1 when some files could not be read (the rest are still
done), and 2 when the call is wrong. [Formats and limits](formats.md) lists the JSON fields.
"""


def sections(command, name, parent=None):
    context = command.context_class(
        command, parent, name, terminal_width=100, max_content_width=100
    )
    if below := getattr(command, "commands", None):
        for child_name, child in below.items():
            yield from sections(child, child_name, context)
    else:
        yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"


def reference():
    return OPENING + "".join(sections(typer.main.get_command(build_app()), "gerund"))


def test_the_page_is_todays_help():
    assert PAGE.read_text("utf-8").split() == reference().split()


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
