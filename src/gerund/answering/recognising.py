"""From a call's arguments to a pipeline."""

import os
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Protocol, Unpack, runtime_checkable

from gerund.answering.correcting import StoredCorrector
from gerund.answering.deciding import STRICTNESS, Rules
from gerund.answering.engine import Engine
from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.answering.revisiting import Revisitor
from gerund.answering.second_look import (
    BEST_DOUBT,
    FAST_DOUBT,
    Doubt,
    load_large,
    with_large_model,
    with_whole_model,
)
from gerund.encoders.base import Encoder
from gerund.encoders.loading import load_encoder
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.library.workspace import Looking
from gerund.model.actions import Action, by_group
from gerund.model.trees import Node
from gerund.readers.actions import ActionList, is_tree_file, to_actions
from gerund.readers.trees import read_tree
from gerund.recognizers.base import Recognizer, Scorer
from gerund.recognizers.saving import Saved, Usage, load_recognizer
from gerund.recognizers.zero_shot.negation import as_read
from gerund.recognizers.zero_shot.places import ANCHORS, read_in
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer
from gerund.recognizers.zero_shot.vocabulary import is_built_in, vocabulary, vocabulary_tree


@runtime_checkable
class Outcome(Protocol):
    """What `learn` returns."""

    @property
    def recognizer(self) -> Recognizer: ...


RecognizerChoice = str | os.PathLike[str] | Saved | Outcome | Recognizer | None


class Asking(Looking, total=False):
    """The options of every call that gives answers."""

    recognizer: RecognizerChoice
    strictness: float | None
    multi: bool
    closed: bool


class Recognition:
    """The list is the one given, else the recognizer's own, else the built-in one."""

    def __init__(
        self,
        engine: Engine,
        actions: ActionList | Node | None = None,
        *,
        recognizer: RecognizerChoice = None,
        strictness: float | None = None,
        multi: bool = False,
        closed: bool = False,
        **looking: Unpack[Looking],
    ) -> None:
        if isinstance(recognizer, str | os.PathLike):
            recognizer = load_recognizer(recognizer)
        self._saved = recognizer if isinstance(recognizer, Saved) else None
        usage = self._saved.usage if self._saved else Usage()
        strictness = next(x for x in (strictness, usage.strictness, STRICTNESS) if x is not None)
        self.rules = Rules(strictness, multi, closed or (usage.closed and actions is None))
        # The default model may sit in another folder here than where the file was made.
        if self._saved and self._saved.space != DEFAULT_SPACE:
            looking["encoder"] = looking.get("encoder") or engine.encoder or self._saved.encoder
        if isinstance(recognizer, Outcome):
            recognizer = recognizer.recognizer
        if isinstance(actions, os.PathLike) and is_tree_file(Path(actions)):
            actions = read_tree(Path(actions))
        self.tree = actions if isinstance(actions, Node) else None
        self.open_list = False
        if actions is not None:
            self.actions = to_actions(actions.actions if isinstance(actions, Node) else actions)
        elif recognizer and not usage.built_in:
            self.actions, self.tree = recognizer.actions, usage.tree
        else:
            self.use_built_in_list()
        self.recognizer: Recognizer | None = recognizer
        """None for the default, which goes by the actions' names."""
        self.workspace = engine.workspace(**looking)
        self._engine = engine

    def use_built_in_list(self) -> None:
        self.actions, self.tree, self.open_list = vocabulary(), vocabulary_tree(), True

    def use_list(self, actions: tuple[Action, ...]) -> None:
        self.actions, self.tree, self.open_list = actions, None, False

    @cached_property
    def predicting(self) -> Pipeline:
        """The pipeline without the user's corrections. Making it reads the actions' names."""
        if self._saved:
            self._saved.check(self.workspace.encoder)
        questions = {
            name: Question(actions, self._scorer(actions), self.tree, self.open_list)
            for name, actions in by_group(self.actions).items()
        }
        return Pipeline(questions, self.rules)

    @cached_property
    def pipeline(self) -> Pipeline:
        return replace(self.predicting, corrector=StoredCorrector(self.workspace.corrections))

    def expect_video(self) -> None:
        """Read the phrases for footage now, or the text model loads again beside the other."""
        encoder = self.workspace.encoder
        if encoder.space == DEFAULT_SPACE and not self.open_list:
            read_in(ANCHORS, [*map(as_read, self.actions)], encoder, self.workspace.progress)

    def _scorer(self, actions: tuple[Action, ...]) -> Scorer:
        encoder, progress = self.workspace.encoder, self.workspace.progress
        large = load_large(encoder) if self.workspace.best else None
        if self.recognizer:
            first = self.recognizer.scorer(actions, encoder, progress)
        else:
            first = self._by_names(actions, encoder)

        def revisit(second: Encoder) -> Revisitor:
            return Revisitor(self.workspace.library, second, progress)

        if large:
            names, later = self._by_names(actions, encoder), partial(self._by_names, actions, large)
            doubt = self._doubt(BEST_DOUBT, actions)
            return with_large_model(first, names, cache(later), revisit(large), doubt)
        if encoder.fast:
            whole = revisit(load_encoder(encoder.name))
            return with_whole_model(first, whole, self._doubt(FAST_DOUBT, actions))
        return first

    def _by_names(self, actions: tuple[Action, ...], encoder: Encoder) -> Scorer:
        scorer = ZeroShotRecognizer(actions).scorer
        make = partial(scorer, actions, encoder, self.workspace.progress)
        return self._engine.keep((encoder, actions), make)

    def _doubt(self, doubt: Doubt, actions: tuple[Action, ...]) -> Doubt:
        if self.rules.closed:  # Only the choice among the actions is open.
            doubt = Doubt(doubt.lead, margin=0, unlikely=0)
        return replace(doubt, multi=self.rules.multi, built_in=is_built_in(actions))
