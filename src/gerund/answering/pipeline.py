"""The one way from observations to answers: score, smooth, decide, correct, summarise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, repeat

import numpy as np

from gerund.answering import summarising
from gerund.answering.correcting import Corrector
from gerund.answering.covering import cover
from gerund.answering.deciding import Rules, decide
from gerund.answering.questions import Question
from gerund.answering.smoothing import smooth
from gerund.model.answers import Answers
from gerund.model.observations import SCENE, Footage, Observations
from gerund.model.people import People
from gerund.model.result import Result
from gerund.recognizers.base import Scores

Groups = dict[str, Answers]
"""By the group's name, which is empty for a list without groups."""


@dataclass(frozen=True, eq=False)
class Pipeline:
    questions: Mapping[str, Question]
    rules: Rules = field(default_factory=Rules)
    corrector: Corrector = field(default_factory=Corrector)

    def predict(self, seen: Observations) -> Groups:
        """Gerund's own answers: one for each still, or for each steady run of one track."""
        return {name: self._predict(question, seen) for name, question in self.questions.items()}

    def predict_track(self, footage: Footage) -> Groups:
        """The same for a track, with its gaps filled."""
        return {
            name: cover(answers, footage.end, footage.content, footage.subject)
            for name, answers in self.predict(footage.seen).items()
        }

    def correct(self, predicted: Groups, people: Mapping[bytes, People] | None = None) -> Groups:
        """With the user's answers. `people` holds, by content, those that the rows are about."""
        return {
            name: self.corrector(answers, self.questions[name], people or {})
            for name, answers in predicted.items()
        }

    def summarise(
        self, groups: Groups, top: int | None, paths: Sequence[str | None] = ()
    ) -> list[Result]:
        """A result for each still."""
        if not any(groups):
            return summarising.of_stills(groups[""], self.questions[""].hierarchy, top, paths)
        columns = [
            summarising.of_stills(answers, self.questions[name].hierarchy, top)
            for name, answers in groups.items()
        ]
        rows = (dict(zip(groups, row, strict=True)) for row in zip(*columns, strict=True))
        return list(map(summarising.of_groups, rows, paths or repeat(None)))

    def summarise_track(self, groups: Groups, top: int | None) -> Result:
        return summarising.of_groups(
            {
                name: summarising.of_track(answers, self.questions[name].hierarchy, top)
                for name, answers in groups.items()
            }
        )

    def photos(
        self,
        seen: Observations,
        top: int | None,
        people: Sequence[People] = (),
        paths: Sequence[str | None] = (),
    ) -> list[Result]:
        """Every step for some photos. `people` is empty, or has those of each photo."""
        results = self.summarise(self.correct(self.predict(seen)), top, paths)
        if not people:
            return results
        each: list[Result] = []
        if crops := [found.seen for found in people if found.tracks]:
            by_content = dict(zip(seen.contents, people, strict=True))
            predicted = self.predict(Observations.joined(crops))
            each = self.summarise(self.correct(predicted, by_content), top)
        rest = iter(each)
        return [
            summarising.with_people(result, found, list(islice(rest, len(found.tracks))))
            for result, found in zip(results, people, strict=True)
        ]

    def video(self, footage: Footage, top: int | None, people: People | None = None) -> Result:
        """Every step for one video."""
        known = {footage.content: people} if people else {}
        scene, *each = (
            self.summarise_track(self.correct(self.predict_track(track), known), top)
            for track in tracks(footage, people)
        )
        scene = replace(scene, warning=footage.remark)
        return summarising.with_people(scene, people, each) if people else scene

    def _predict(self, question: Question, seen: Observations) -> Answers:
        nothing = Scores(np.zeros((0, len(question.actions)), np.float32))
        scores = question.scorer(seen) if len(seen) else nothing
        if self.rules.closed:
            scores = replace(scores, fits=None)
        starts, stops = seen.starts, seen.stops
        if seen.timed:
            starts, stops, scores = smooth(scores, seen, self.rules.strictness)
        decided = decide(scores, question.hierarchy, self.rules)
        return Answers(
            question.hierarchy.names,
            seen.contents[: len(starts)],
            seen.subjects[: len(starts)],
            starts,
            stops,
            decided.scores,
            decided.present,
            predicted=decided.choices,
            certainty=decided.certainty,
            choices=decided.choices,
            corrections=np.full(len(starts), None),
        )


def tracks(footage: Footage, people: People | None) -> list[Footage]:
    """The scene's, and then each person's."""
    if people is None:
        return [footage]
    subjects = range(SCENE + 1, len(people.tracks) + 1)
    edges = np.searchsorted(people.seen.subjects, [*subjects, subjects.stop])
    return [footage] + [
        replace(footage, seen=people.seen[edges[x - 1] : edges[x]], subject=x) for x in subjects
    ]
