"""What to ask the user about, and the best actions to offer."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gerund.collection.catalogue import NotFound, to_entries
from gerund.collection.overview import Answer, Overview
from gerund.library.workspace import stills
from gerund.model.arrays import Matrix
from gerund.model.observations import SCENE
from gerund.model.result import Scored

CHOICES = 5


def least_certain(answers: Overview, limit: int) -> tuple[int, list[Answer]]:
    """How many questions the user has not answered, and the least certain.

    Each group is a question. In a file with people, they are asked about, and not the picture.
    """
    total, waiting = 0, list[tuple[float, int, float | None, float | None, int, str]]()
    rows, distinct = answers.predictions.still_rows, answers.catalogue.distinct
    for group, own in answers.stills.items():
        asked = np.r_[own.subjects[1:] == SCENE, True] | (own.subjects != SCENE)
        asked[answers.overruled[group]] = False
        places = np.flatnonzero(distinct[rows] & asked)
        total += len(places)
        if len(places) > limit:
            certainty = own.certainty[places]
            places = places[certainty <= np.partition(certainty, limit)[limit]]
        waiting += [
            (float(own.certainty[x]), int(rows[x]), None, None, int(own.subjects[x]), group)
            for x in places[np.argsort(own.certainty[places], kind="stable")[:limit]]
        ]
    for row, timeline in answers.timelines.items():
        stretches = [
            (x.score, row, x.start, x.end, subject, group)
            for (subject, group), tier in timeline.tiers.items()
            if distinct[row] and (subject != SCENE or len(timeline.results) == 1)
            for x in tier.stretches
            if not (x.said or x.away) and x.start < x.end
        ]
        total, waiting = total + len(stretches), waiting + stretches
    first = sorted(waiting, key=lambda one: one[0])[:limit]
    return total, [answers.at(*one[1:]) for one in first]


def best_actions(answers: Overview, of: Sequence[Answer]) -> list[list[Scored]]:
    """The recognizer's best few for each photo, person or stretch. Empty until it is tagged."""
    workspace = answers.predictions.recognition.workspace

    @cache
    def in_photo(row: int, people: bool) -> dict[str, Matrix]:
        [entry] = to_entries(workspace, [answers.catalogue.item(row)], people)
        if entry.error:
            raise NotFound(f"{entry.path}: {entry.error}.")
        seen = entry.people.seen if entry.people else stills([entry])
        return {group: own.scores for group, own in answers.pipeline.predict(seen).items()}

    def best(x: Answer) -> list[Scored]:
        if timeline := answers.timelines.get(x.row):
            scores = timeline.tiers[x.subject, x.group].scores(x.start or 0, x.end or np.inf)
        else:  # A fix may have dropped someone since the snapshot.
            each = in_photo(x.row, x.subject != SCENE)[x.group]
            scores = each[min(max(x.subject - 1, 0), len(each) - 1)]
        places = np.argsort(-scores, kind="stable")[:CHOICES]
        return [Scored(answers.groups[x.group][n].name, float(scores[n])) for n in places]

    return [best(x) if x.tagged else [] for x in of]
