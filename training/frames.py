"""Fit how names are scored on footage: which action it is, and whether it is a listed one.

    python training/frames.py --data DIR

It learns from hmdb10's training clips, urfd, gmdcsa24 and the training photos, which keep it right
where the scene does tell the action. benchmarks/video_bridge.py measures it with classes and sets
left out. Run it after places.py and movement_bridge.py.
"""

import json
from dataclasses import asdict, replace

import numpy as np
from action_sets import data_folder, draws, load_sets, save_arrays
from movement_bridge import fit_together, rows_of
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from video_sets import read_sets

from gerund.library.workspace import Workspace
from gerund.model.observations import Observations
from gerund.recognizers.movement.bridge import bridge
from gerund.recognizers.movement.traits import traits_of
from gerund.recognizers.zero_shot import frames
from gerund.recognizers.zero_shot.calibration import log_odds
from gerund.recognizers.zero_shot.recognizer import name_scorer

CHOICE = {
    "choice": {"choice": 1, "common": 1},
    "placed": {"placed": 1},
    "local": {"local": 1},
    "said": {"said": 1},
}
"""Terms that share a weight. Sets with as many clips of each action cannot teach commonness."""
FIT = ("fit", "placed", "plain", "moved", "length")
WORTH = {"ucf101": 60, "stanford40": 40, "har15": 40}
"""Against the video sets' worth in movement_bridge.py."""


def stacked(names, choice):
    def terms_of(seen):
        terms, _ = names.frames.terms(seen.vectors)
        each = [log_odds(terms, weights) for weights in choice.values()]
        return np.stack([frames.lately(x, seen) if seen.timed else x for x in each], axis=-1)

    return terms_of


def stills(photo_sets, encoder, choice, unseen):
    for name, own in photo_sets.items():
        kept = np.array([not unseen(action) for action in own.actions])
        own, names = own[kept[own.labels]], name_scorer(own.actions, encoder)
        terms, true = (
            stacked(names, choice)(Observations.of(own.photos)),
            np.eye(len(kept))[own.labels],
        )
        weights = np.full(len(true), WORTH[name] / len(true))
        yield terms[:, kept].astype(float), true[:, kept], weights


def fit_choice(sets, photos, encoder, traits=traits_of, unseen=lambda _: False, choice=CHOICE):
    more = list(stills(photos, encoder, choice, unseen))
    shares, moving = fit_together(
        sets, encoder, lambda names: stacked(names, choice), traits, unseen, more
    )
    weights = {
        term: float(share * weight)
        for share, tied in zip(shares, choice.values(), strict=True)
        for term, weight in tied.items()
    }
    moving = replace(moving, listed=bridge().listed)
    return frames.FrameWeights(weights, moving, {"bias": 0.0})


def fit_listed(weights, clips, encoder, unseen=lambda _: False):
    """For lists of 1, 3 and 5 actions, taking a clip's own to be as likely listed as not."""
    kept, columns = np.array([not unseen(action) for action in clips.actions]), []
    actions = [action for action in clips.actions if not unseen(action)]
    labelled = [rows_of(track, clips.actions, kept) for track in clips.tracks]
    for size in (1, 3, 5):
        for chosen, _ in draws(len(actions), size, 10):
            names = name_scorer([actions[place] for place in chosen], encoder).frames
            for track, (rows, true, shares) in zip(clips.tracks, labelled, strict=True):
                terms, _ = names.terms(track.footage.seen.vectors)
                terms["moved"] = weights.bridge(track.footage.seen, names.traits)
                best = (log_odds(terms, weights.choice) + terms["moved"]).argmax(axis=1)
                every = np.stack(np.broadcast_arrays(*(terms[x] for x in FIT)), axis=-1)
                columns.append((every[rows, best[rows]], true[:, chosen].any(axis=1), shares))
    terms, listed, shares = map(np.concatenate, zip(*columns, strict=True))
    shares /= np.bincount(listed, shares)[listed.astype(int)]
    model = LogisticRegression(C=100, max_iter=1000).fit(terms, listed, shares)
    found = np.r_[model.intercept_, model.coef_[0]].astype(float).round(3).tolist()
    return replace(weights, fit=dict(zip(("bias", *FIT), found, strict=True)))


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
        weights = fit_choice(sets, load_sets(data, "train"), encoder)
        weights = fit_listed(weights, sets["hmdb10"], encoder)
    frames.FILE.write_text(json.dumps(asdict(weights), indent=2) + "\n")
    save_arrays({"frames": idle_frames(sets)}, frames.FILE.with_name(frames.IDLE))
    print(weights)


if __name__ == "__main__":
    main()
