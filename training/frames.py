"""Fit how names are scored on footage, and sum up frames in which nothing is done.

    python training/frames.py --data DIR

It learns from hmdb10's training clips, urfd, gmdcsa24 and the training photos, which keep it right
where the scene does tell the action. benchmarks/video_bridge.py measures it with classes and sets
left out. Run it after places.py and movement_bridge.py.
"""

import json
from dataclasses import asdict, replace

import numpy as np
from action_sets import data_folder, load_sets, save_arrays
from movement_bridge import fit_together
from sklearn.cluster import KMeans
from video_sets import read_sets

from gerund.library.workspace import Workspace
from gerund.model.observations import Observations
from gerund.recognizers.movement.bridge import bridge
from gerund.recognizers.movement.traits import traits_of
from gerund.recognizers.zero_shot import alongside, frames
from gerund.recognizers.zero_shot.calibration import log_odds
from gerund.recognizers.zero_shot.recognizer import name_scorer

CHOICE = {
    "choice": {"choice": 1, "common": 1},
    "placed": {"placed": 1},
    "local": {"local": 1},
    "said": {"said": 1},
}
"""Terms that share a weight. Sets with as many clips of each action cannot teach commonness."""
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
    return frames.FrameWeights(weights, moving)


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
    frames.FILE.write_text(json.dumps(asdict(weights), indent=2) + "\n")
    save_arrays({"frames": idle_frames(sets)}, frames.FILE.with_name(alongside.FILE))
    print(weights)


if __name__ == "__main__":
    main()
