"""Print pip constraints that hold each base dependency at its lowest stated version."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
sys.stdout.writelines(
    f"{x.partition(',')[0].replace('>=', '==')}\n" for x in project["dependencies"]
)
