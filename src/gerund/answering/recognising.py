"""From a call's `actions`, `recognizer` and `encoder` to something that scores vectors."""

import os
from functools import cached_property
from pathlib import Path

from gerund.encoders.loading import EncoderChoice
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.library.workspace import Workspace
from gerund.readers.actions import ActionList, is_tree_file, to_actions
from gerund.readers.trees import read_tree
from gerund.recognizers.base import Recognizer, Scorer
from gerund.recognizers.saving import Saved, load_recognizer
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer
from gerund.recognizers.zero_shot.vocabulary import vocabulary
from gerund.system.progress import Progress, silent

RecognizerChoice = str | os.PathLike[str] | Saved | Recognizer | None


class Recognition:
    """The list is the one given, else the recognizer's own, else the built-in vocabulary."""

    def __init__(
        self,
        actions: ActionList | None = None,
        recognizer: RecognizerChoice = None,
        encoder: EncoderChoice = None,
        fast: bool = False,
        progress: Progress = silent,
    ) -> None:
        if isinstance(recognizer, str | os.PathLike):
            recognizer = load_recognizer(recognizer)
        self._saved = recognizer if isinstance(recognizer, Saved) else None
        if isinstance(recognizer, Saved):
            # The default model may sit in another folder here than where the file was made.
            encoder = encoder or (None if recognizer.space == DEFAULT_SPACE else recognizer.encoder)
            recognizer = recognizer.recognizer
        self.open_list = actions is None and recognizer is None
        if actions is not None:
            self.actions = to_actions(actions)
        else:
            self.actions = recognizer.actions if recognizer else vocabulary()
        from_tree = isinstance(actions, os.PathLike) and is_tree_file(Path(actions))
        self.tree = read_tree(Path(actions)) if from_tree else None  # type: ignore[arg-type]
        self.recognizer: Recognizer = recognizer or ZeroShotRecognizer(self.actions)
        self.workspace = Workspace(encoder, fast, progress)

    @cached_property
    def scorer(self) -> Scorer:
        if self._saved:
            self._saved.check(self.workspace.encoder)
        return self.recognizer.scorer(self.actions, self.workspace.encoder, self.workspace.progress)
