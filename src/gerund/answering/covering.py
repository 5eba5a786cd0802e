"""Making a track's answers cover a video from its start to its end."""

from dataclasses import replace

import numpy as np

from gerund.answering.smoothing import LONGEST_BLINK
from gerund.model.answers import NONE, Answers
from gerund.model.arrays import Mask


def cover(answers: Answers, end: float, content: bytes, subject: int) -> Answers:
    """A long gap becomes none of these, and a short one goes to the segment beside it."""
    # Gap t lies before row t, and the last one after every row.
    opens, closes = np.r_[0.0, answers.stops], np.r_[answers.starts, end]
    long: Mask = (closes - opens > LONGEST_BLINK) | (not len(answers))
    starts = np.array(answers.starts)
    starts[:1] *= long[0]
    filled = replace(
        answers, starts=starts, stops=np.asarray(np.where(long, opens, closes), float)[1:]
    )
    count = int(long.sum())
    gaps = Answers(
        answers.names,
        np.fromiter([content] * count, object),
        np.full(count, subject),
        opens[long],
        closes[long],
        scores=np.zeros((count, answers.scores.shape[1]), np.float32),
        present=np.zeros((count, answers.present.shape[1]), bool),
        predicted=np.full(count, NONE),
        certainty=np.ones(count),
        choices=np.full(count, NONE),
        corrections=np.full(count, None),
    )
    whole = Answers.joined([filled, gaps])
    return whole[np.argsort(whole.starts, kind="stable")]
