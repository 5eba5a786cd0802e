"""docs/cli.md is the commands' help. To rewrite it: python tests/docs/test_reference.py"""

from collections import Counter
from pathlib import Path

import typer

from gerund.cli.main import build_app

PAGE = Path(__file__).parents[2] / "docs" / "cli.md"
OPENING = """# Command reference

Each command's `--help` adds examples. Results go to standard output and messages to standard error.
The exit status is 0 when all went well, 1 when some files could not be read (the rest are still
done), and 2 when the call is wrong. [Formats and limits](formats.md) lists the JSON fields.
"""


def commands(command, name, parent=None):
    context = command.context_class(command, parent, name)
    if below := getattr(command, "commands", None):
        for child_name, child in below.items():
            yield from commands(child, child_name, context)
    else:
        yield context, command


def options(context, command):
    """Each option's usage and help, without the command's arguments and `--help`."""
    found = (x.get_help_record(context) for x in command.params if x.param_type_name == "option")
    return list(filter(None, found))


def reference():
    """An option that several commands share is described once."""
    every = list(commands(typer.main.get_command(build_app()), "gerund"))
    uses = Counter(option for each in every for option in options(*each))
    shared = [option for option, count in uses.items() if count > 1]
    page = [OPENING, "## Shared options\n", *(f"- `{x}` {help}" for x, help in shared)]
    for context, command in every:
        given = (x for x in command.params if x.param_type_name == "argument")
        arguments = [x.metavar or x.name.upper() for x in given]
        own = options(context, command)
        page += [f"\n## {' '.join([context.command_path, *arguments])}\n"]
        page += [command.help.partition("\n")[0] + "\n"]
        page += [f"- `{x}` {help}" for x, help in own if (x, help) not in shared]
        if names := [f"`{x.split()[0]}`" for x, help in own if (x, help) in shared]:
            page += [f"- Shared: {', '.join(names)}"]
    return "\n".join(page) + "\n"


def test_the_page_is_todays_help():
    assert PAGE.read_text("utf-8").split() == reference().split()


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
