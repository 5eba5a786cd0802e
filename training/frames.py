"""Fit how names are scored on footage, with the bridge from movement to traits.

    python training/frames.py --data DIR

It learns from hmdb10's training clips, from urfd and gmdcsa24 by day and by night, and from the
training photos, which keep it right where the scene does tell the action.
benchmarks/video_bridge.py measures it with classes and sets left out. Run it again when the names'
scorer, the places, the traits or the stored movement change.
"""

import json
from dataclasses import asdict, replace

import numpy as np
from action_sets import data_folder, draws, load_sets, save_arrays
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_expit, logit
from sklearn.cluster import KMeans
from video_sets import AT_NIGHT, read_sets

from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.odds import softmax
from gerund.model.spans import pieces, spans_of
from gerund.recognizers.movement import bridge
from gerund.recognizers.movement.cues import Cues, cues
from gerund.recognizers.movement.traits import traits_of
from gerund.recognizers.zero_shot import alongside, frames
from gerund.recognizers.zero_shot.recognizer import name_scorer

CHOICE = ("choice", "placed", "local", "said")
COMMON = 0.3
"""The weight of commonness, which sets with as many clips of each action cannot teach."""
# Few pairs, each with the sign that its meaning gives it: three small sets can teach no more.
PAIRS = (
    ("quick", "pace"),
    ("travelling", "travel"),
    ("dropping", "drop"),
    ("rising", "rise"),
    ("lowered", "low"),
    ("wide", "low"),
)
WORTH = {"hmdb10": 150, "urfd": 60, "gmdcsa24": 15, "gmdcsa24 with lying": 15}
WORTH |= {"ucf101": 60, "stanford40": 40, "har15": 40}
"""About how many independent examples each set holds."""
RIDGE = 0.25


def stacked(names, vectors, choice):
    """(frames, actions, terms)"""
    terms, _ = names.frames.terms(vectors)
    return np.stack([terms[name] for name in choice], axis=-1)


def examples(videos, names, evidence, kept, choice):
    """For each piece of labelled time: the terms, the cues, the right actions, and a weight."""
    columns = []
    for track in videos.tracks:
        seen, spans = track.footage.seen, spans_of(track.labels, videos.actions)
        middles, seconds, true = pieces(spans, seen.starts, len(videos.actions))
        used = true.any(axis=1) & ~true[:, ~kept].any(axis=1)
        rows = np.maximum(np.searchsorted(seen.starts, middles[used]) - 1, 0)
        # A clip with one label is one example, however long.
        weights = seconds[used] / (seconds.sum() if len(spans) == 1 else 1)
        terms = stacked(names, seen.vectors, choice)
        terms = frames.lately(terms.reshape(len(seen), -1), seen).reshape(terms.shape)
        columns.append((terms[rows][:, kept], evidence(seen)[rows], true[used][:, kept], weights))
    terms, found, true, weights = map(np.concatenate, zip(*columns, strict=True))
    kinds = np.unique(true, axis=0, return_inverse=True)[1]
    weights /= np.sqrt(np.bincount(kinds, weights))[kinds]  # A rare action counts for more.
    return terms.astype(float), found.astype(float), true, weights / weights.sum()


def still_examples(photos, names, kept, choice):
    """The same for photos, whose cues say nothing."""
    photos = photos[kept[photos.labels]]
    count, true = len(photos.labels), np.eye(len(kept))[photos.labels]
    terms = stacked(names, photos.photos, choice)[:, kept].astype(float)
    return terms, np.zeros((count, len(Cues._fields))), true[:, kept], np.full(count, 1 / count)


def usual_cues(sets, unseen):
    means = [
        np.vstack(
            [
                cues(track.footage.seen)
                for track in videos.tracks
                if not all(unseen(Action(label.action)) for label in track.labels)
            ]
        ).mean(axis=0)
        for videos in sets.values()
    ]
    return dict(zip(Cues._fields, np.mean(means, 0, float).round(3).tolist(), strict=True))


def fit(sets, photos, encoder, traits=traits_of, unseen=lambda _: False, choice=CHOICE):
    """Nothing that is labelled with an `unseen` action is used, and none of those is listed."""
    blank, parts = replace(bridge.bridge(), weights={}, usual=usual_cues(sets, unseen)), []
    for name, own in (sets | photos).items():
        names = name_scorer(own.actions, encoder)
        kept = np.array([not unseen(action) for action in own.actions])
        if name in sets:
            *columns, weights = examples(own, names, blank.evidence, kept, choice)
        else:
            *columns, weights = still_examples(own, names, kept, choice)
        worth = WORTH[name.removesuffix(AT_NIGHT)]
        parts.append((*columns, worth * weights, traits(own.actions, names.meanings)[kept]))

    def bridge_of(free):
        weights = {}
        for (cue, trait), weight in zip(PAIRS, free[len(choice) :], strict=True):
            weights.setdefault(cue, {})[trait] = float(weight)
        return replace(blank, weights=weights)

    def loss(free):
        model, total = bridge_of(free), RIDGE / 2 * free @ free
        for terms, found, true, weights, own in parts:
            right = (softmax(terms @ free[: len(choice)] + model.nats(found, own)) * true).sum(1)
            total -= weights @ np.log(right + 0.01)  # Some labels are wrong.
        return total

    start = np.full(len(choice) + len(PAIRS), 0.5)
    free = minimize(loss, start, bounds=[(0, None)] * len(start)).x.round(3)
    weights = dict(zip(choice, free.tolist(), strict=False)) | {"common": COMMON}
    return frames.FrameWeights(weights, bridge_of(free))


def fit_listed(clips, encoder):
    """For lists of 1, 3 and 5 actions, taking a clip's own to be as likely listed as not."""
    fits, listed = [], []
    for size in (1, 3, 5):
        for chosen, _ in draws(len(clips.actions), size, 8):
            actions = tuple(clips.actions[place] for place in chosen)
            names = name_scorer(actions, encoder)
            for track in clips.tracks:
                fits.append(names.logits(track.footage.seen.vectors).scores().fits.mean())
                listed.append(bool(spans_of(track.labels, actions)))
    odds, listed = logit(np.clip(np.float64(fits), 1e-4, 1 - 1e-4)), np.array(listed)

    def loss(lift):
        return -log_expit(odds[listed] + lift).mean() - log_expit(-odds[~listed] - lift).mean()

    return round(float(minimize_scalar(loss).x), 3)


def idle_frames(sets):
    moving_about = [
        track
        for track in sets["hmdb10"].tracks
        if track.labels[0].action.startswith(("walking", "running", "falling"))
    ]
    seen = np.vstack([x.footage.seen.vectors for x in (*moving_about, *sets["urfd"].tracks)])
    return KMeans(48, random_state=0).fit(seen).cluster_centers_


def main():
    data = data_folder(__doc__)
    with Workspace() as workspace:
        sets, encoder = read_sets(workspace, data), workspace.encoder
        weights = fit(sets, load_sets(data, "train"), encoder)
        moving = replace(weights.bridge, listed=fit_listed(sets["hmdb10"], encoder))
    for path, fitted in ((frames.FILE, weights.choice), (bridge.FILE, asdict(moving))):
        path.write_text(json.dumps(fitted, indent=2) + "\n")
        print(fitted)
    save_arrays({"frames": idle_frames(sets)}, frames.FILE.with_name(alongside.FILE))


if __name__ == "__main__":
    main()
