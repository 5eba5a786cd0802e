"""What each part of the default recognizer adds to top-1.

    python benchmarks/recipe.py --data DIR

Choices were made on the training photos, so both splits are shown.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from gerund.encoders.loading import load_encoder
from gerund.recognizers.zero_shot.calibration import SCALE, calibration, log_odds
from gerund.recognizers.zero_shot.evidence import overlap_of
from gerund.recognizers.zero_shot.phrase_bank import blend, phrase_bank
from gerund.recognizers.zero_shot.wording import TEMPLATES, encode_actions

sys.path.insert(0, str(Path(__file__).parent.parent / "training"))
from action_sets import SETS, data_folder, evidence_for, known_entries, load_sets


def recipes(actions, encoder):
    """Each recipe's function from photos to logits."""
    bank, weights = phrase_bank(encoder.space), calibration(encoder.space).choice
    names = encode_actions(actions, TEMPLATES, encoder)
    plain = encode_actions(actions, ["this is a photo of {}."], encoder)
    human, known = np.ones(len(actions), bool), bank.prototypes(actions, encoder)
    kept = ~known_entries(bank, known)
    unknown = replace(bank, names=bank.names[kept], descriptions=bank.descriptions[kept])
    withheld = bank.corrected(blend(names, unknown.borrowed_descriptions(names)), human)

    def matched(listed):
        return lambda photos: SCALE * listed(photos) - overlap_of(listed.meanings)

    def weighed(evidence):
        return lambda photos: log_odds(evidence(photos), weights)

    return {
        "the plain prompt": lambda photos: photos @ plain.T,
        "five wordings": lambda photos: photos @ names.T,
        "and the corrections": matched(bank.corrected(names, human)),
        "and descriptions": matched(known),
        "and related entries (shipped)": weighed(evidence_for(bank, known)),
        "shipped, matching entries withheld": weighed(evidence_for(bank, withheld, known)),
    }


def main():
    data, encoder = data_folder(__doc__), load_encoder()
    splits = {split: load_sets(data, split) for split in ("train", "test")}
    scorers = {name: recipes(splits["test"][name].actions, encoder) for name in SETS}
    for split, sets in splits.items():
        print(f"\n{split:40}" + "".join(f"{name:>12}" for name in (*SETS, "mean")))
        for recipe in scorers[SETS[0]]:
            best = {name: scorers[name][recipe](sets[name].photos).argmax(1) for name in SETS}
            top1 = [100 * np.mean(best[name] == sets[name].labels) for name in SETS]
            print(f"  {recipe:38}" + "".join(f"{x:12.1f}" for x in (*top1, np.mean(top1))))


if __name__ == "__main__":
    main()
