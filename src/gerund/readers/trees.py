"""Concept trees, and the JSON files that hold them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gerund.errors import GerundError
from gerund.model.trees import Node
from gerund.readers.text import read_text
from gerund.system.atomic import replacing

VERSION = 1
MAX_BYTES = 512 * 2**20
MAX_DEPTH = 64
MAX_NODES = 100_000


def write_tree(root: Node, path: Path, notes: Mapping[str, Any] | None = None) -> None:
    """Write nested `{name, images, children}`. The root also gets the version and `notes`."""
    fields = {"version": VERSION, **root.to_dict(), **(notes or {})}
    with replacing(path) as scratch:
        # A file name that is not Unicode gets JSON's own escapes.
        text = json.dumps(fields, ensure_ascii=False, indent=1)
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def read_tree(path: Path) -> Node:
    try:
        return to_tree(json.loads(read_text(path, MAX_BYTES)), str(path))
    except RecursionError:
        raise GerundError(f"{path} nests over {MAX_DEPTH} levels deep. Flatten it.") from None
    except ValueError as error:
        raise GerundError(f"{path} is not valid JSON: {error}. Correct it there.") from None


def to_tree(fields: Any, where: str) -> Node:
    """Check parsed JSON, from the file that `where` names."""
    if isinstance(fields, dict) and fields.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise GerundError(
            f"{where} is a version {fields['version']} tree, and this Gerund reads version "
            f"{VERSION}. Upgrade Gerund, or run `gerund discover` again."
        )
    count = 0

    def node(item: Any, depth: int) -> Node:
        nonlocal count
        count += 1
        if depth > MAX_DEPTH:
            raise GerundError(f"{where} nests over {MAX_DEPTH} levels deep. Flatten it.")
        if count > MAX_NODES:
            raise GerundError(f"{where} has over {MAX_NODES:,} nodes. Prune it.")
        match {"images": [], "children": [], "phrase": ""} | item if type(item) is dict else None:
            case {
                "name": str(name),
                "images": list(images),
                "children": list(children),
                "phrase": str(phrase),
            } if name.strip() and all(isinstance(image, str) for image in images):
                below = tuple(node(child, depth + 1) for child in children)
                score = item["visualness"] if type(item.get("visualness")) is float else None
                return Node(name, tuple(images), below, phrase, score)
        raise GerundError(
            f"{where} is not a concept tree: node {count} needs a name, a list of images and a "
            "list of children. Correct it, or make a tree with `gerund discover`."
        )

    return node(fields, 0)
