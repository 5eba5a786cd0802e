"""A recognizer as one versioned safetensors file, which names its encoder."""

import json
import os
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.model.trees import Node
from gerund.readers.trees import to_tree
from gerund.recognizers.base import Recognizer
from gerund.system.atomic import replacing

VERSION = 2
"""Version 1 had no groups, and reads as it is."""
KINDS = {
    "attributes": ("attributes.recognizer", "AttributeRecognizer"),
    "captions": ("captions.recognizer", "CaptionRecognizer"),
    "examples": ("examples.recognizer", "ExampleRecognizer"),
    "groups": ("groups", "GroupRecognizer"),
    "listed": ("listed", "ListedRecognizer"),
    "motion": ("temporal.motion", "MotionRecognizer"),
    "timeline": ("temporal.timeline", "TimelineRecognizer"),
}
"""Each kind's module and class. A file can name no other code."""


@dataclass(frozen=True, slots=True)
class Usage:
    """How the app was using a recognizer, so that its file gives the same answers."""

    strictness: float | None = None
    closed: bool = False
    tree: Node | None = None
    built_in: bool = False
    """Whether its list was the built-in one."""


@dataclass(frozen=True, slots=True)
class Saved:
    recognizer: Recognizer
    path: Path
    encoder: str
    """The name that the encoder had when this was saved."""
    space: str
    usage: Usage = Usage()

    def check(self, encoder: Encoder) -> None:
        if encoder.space != self.space:
            raise GerundError(
                f"{self.path} was learned with the encoder {self.encoder} ({self.space}), not "
                f"{encoder.name} ({encoder.space}). Give that --encoder, or learn it again."
            )


def recognizer_class(kind: str) -> type[Recognizer]:
    module, name = KINDS[kind]
    return getattr(import_module(f"gerund.recognizers.{module}"), name)


def save_recognizer(recognizer: Recognizer, encoder: Encoder, path: str | os.PathLike[str]) -> None:
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(recognizer_bytes(recognizer, encoder))


def recognizer_bytes(recognizer: Recognizer, encoder: Encoder, usage: Usage | None = None) -> bytes:
    settings, arrays = recognizer.state()
    header = {
        "version": VERSION,
        "kind": recognizer.kind,
        "encoder": encoder.name,
        "space": encoder.space,
        "actions": [[x.name, x.description, x.group] for x in recognizer.actions],
        "settings": settings,
    }
    if usage:
        header["usage"] = asdict(usage) | {"tree": usage.tree and usage.tree.to_dict()}
    tensors = {name: np.array(array, order="C") for name, array in arrays.items()}
    return save(tensors, {"gerund": json.dumps(header)})


def load_recognizer(path: str | os.PathLike[str]) -> Saved:
    path = Path(path).expanduser()
    if not path.is_file():
        raise GerundError(f"There is no recognizer at {path}. Make one with `gerund learn`.")
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()["gerund"])
            if header["version"] > VERSION or header["kind"] not in KINDS:
                raise GerundError(
                    f"{path} was written by a newer Gerund. Upgrade Gerund to use it."
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        kind = recognizer_class(header["kind"])
        actions = tuple(Action(*fields) for fields in header["actions"])
        recognizer = kind.from_state(actions, header["settings"], arrays)
        usage = dict(header.get("usage", {}))
        if usage.get("tree"):
            usage["tree"] = to_tree(usage["tree"], str(path))
        return Saved(recognizer, path, header["encoder"], header["space"], Usage(**usage))
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise GerundError(
            f"{path} is not a Gerund recognizer, or is damaged. Make one with `gerund learn`."
        ) from error
