"""Make the table of movement traits, and fit the bridge from movement to traits.

    python training/movement_bridge.py --data DIR

A model wrote movement_traits.csv from the actions' names alone, on a scale of 0 to 3. The bridge is
fitted on hmdb10's training clips, urfd and gmdcsa24. benchmarks/video_bridge.py measures it with
classes and sets left out. Run this again when the names' scorer or the stored movement changes.
"""

import csv
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from action_sets import data_folder, draws
from safetensors.numpy import save_file
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_expit, logit
from video_sets import read_sets

from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.odds import softmax
from gerund.model.spans import pieces, spans_of
from gerund.recognizers.movement import bridge, traits
from gerund.recognizers.movement.cues import Cues, cues
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer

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
"""About how many independent examples each set holds."""
RIDGE = 1.0


def read_table(encoder):
    with Path(__file__).with_name("movement_traits.csv").open() as file:
        rows = list(csv.DictReader(file))
    actions = tuple(Action(row["action"]) for row in rows)
    values = np.float32([[row[trait] for trait in traits.TRAITS] for row in rows]) / 3
    meanings = ZeroShotRecognizer(actions).scorer(actions, encoder).meanings
    return actions, traits.TraitTable(traits.attributes_of(actions), meanings, values)


def rows_of(track, actions, kept):
    """For each piece of labelled time: its stretch, the right actions, and a weight."""
    seen, spans = track.footage.seen, spans_of(track.labels, actions)
    middles, seconds, true = pieces(spans, seen.starts, len(actions))
    used = true.any(axis=1) & ~true[:, ~kept].any(axis=1)
    rows = np.maximum(np.searchsorted(seen.starts, middles[used]) - 1, 0)
    # A clip with one label is one example, however long.
    return rows, true[used][:, kept], seconds[used] / (seconds.sum() if len(spans) == 1 else 1)


def examples(videos, terms_of, evidence, kept):
    """For each piece: its (actions, terms), its cues, the right actions, and a weight."""
    columns = []
    for track in videos.tracks:
        seen, (rows, true, weights) = track.footage.seen, rows_of(track, videos.actions, kept)
        columns.append((terms_of(seen)[rows][:, kept], evidence(seen)[rows], true, weights))
    terms, found, true, weights = map(np.concatenate, zip(*columns, strict=True))
    kinds = np.unique(true, axis=0, return_inverse=True)[1]
    weights /= np.sqrt(np.bincount(kinds, weights))[kinds]  # A rare action counts for more.
    return terms.astype(float), found.astype(float), true, weights / weights.sum()


def as_photos(names):
    return lambda seen: (names.logits(seen.vectors).choice + names.commonness)[..., None]


def fit_together(sets, encoder, terms_for, traits_of, unseen, stills=()):
    """The weights of the terms, and a bridge. `stills` are more examples, without movement.

    No time that is labelled with an `unseen` action is used, and none of those is listed.
    """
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
    usual = dict(zip(Cues._fields, np.mean(means, 0, float).round(3).tolist(), strict=True))
    evidence, parts = bridge.Bridge({}, usual).evidence, []
    for name, videos in sets.items():
        names = ZeroShotRecognizer(videos.actions).scorer(videos.actions, encoder)
        kept = np.array([not unseen(action) for action in videos.actions])
        *columns, weights = examples(videos, terms_for(names), evidence, kept)
        parts.append(
            (*columns, WORTH[name] * weights, traits_of(videos.actions, names.meanings)[kept])
        )

    def unpack(free):
        weights = {}
        for (cue, trait), weight in zip(PAIRS, free[-len(PAIRS) :], strict=True):
            weights.setdefault(cue, {})[trait] = float(weight)
        return free[: -len(PAIRS)], bridge.Bridge(weights, usual)

    def cost(logits, true, weights):
        return -weights @ np.log(
            (softmax(logits) * true).sum(axis=1) + 0.01
        )  # Some labels are wrong.

    def loss(free):
        (shares, model), total = unpack(free), RIDGE / 2 * free @ free
        for terms, found, true, weights, own in parts:
            total += cost(terms @ shares + model.nats(found, own), true, weights)
        return total + sum(cost(terms @ shares, *rest) for terms, *rest in stills)

    start = np.full(parts[0][0].shape[-1] + len(PAIRS), 0.5)
    return unpack(minimize(loss, start, bounds=[(0, None)] * len(start)).x.round(3))


def fit(sets, encoder):
    """The names are surer of a frame than they should be. Only the balance with them is kept."""
    [trust], model = fit_together(sets, encoder, as_photos, traits.traits_of, lambda _: False)
    weights = {
        cue: {trait: round(weight / trust, 3) for trait, weight in own.items()}
        for cue, own in model.weights.items()
    }
    return replace(model, weights=weights)


def fit_listed(clips, encoder):
    """For lists of 1, 3 and 5 actions, taking a clip's own to be as likely listed as not."""
    fits, listed = [], []
    for size in (1, 3, 5):
        for chosen, _ in draws(len(clips.actions), size, 8):
            actions = tuple(clips.actions[place] for place in chosen)
            names = ZeroShotRecognizer(actions).scorer(actions, encoder)
            for track in clips.tracks:
                fits.append(names.logits(track.footage.seen.vectors).scores().fits.mean())
                listed.append(bool(spans_of(track.labels, actions)))
    odds, listed = logit(np.clip(np.float64(fits), 1e-4, 1 - 1e-4)), np.array(listed)

    def loss(lift):
        return -log_expit(odds[listed] + lift).mean() - log_expit(-odds[~listed] - lift).mean()

    return round(float(minimize_scalar(loss).x), 3)


def main():
    data = data_folder(__doc__)
    with Workspace() as workspace:
        _, table = read_table(workspace.encoder)
        arrays = {name: np.float16(getattr(table, name)) for name in table.__dataclass_fields__}
        save_file(arrays, traits.FILE)
        sets, encoder = read_sets(workspace, data), workspace.encoder
        fitted = replace(fit(sets, encoder), listed=fit_listed(sets["hmdb10"], encoder))
    bridge.FILE.write_text(json.dumps(asdict(fitted), indent=2) + "\n")
    print(fitted)


if __name__ == "__main__":
    main()
