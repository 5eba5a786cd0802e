"""The figures on verb attributes that `gerund reproduce attributes` does not print.

python benchmarks/verb_attributes.py {choice,shipped,speed} --data DIR
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from gerund.model.metrics import calibration_error
from gerund.verbs.dataset import Verbs, read_verbs
from gerund.verbs.download import verb_folder
from gerund.verbs.schema import ATTRIBUTES, SPANS, accuracies, most_likely, one_hot
from gerund.verbs.shipped import predict_attributes, read_phrase, shipped_model


def report(name: str, probabilities: np.ndarray, verbs: Verbs) -> None:
    figures = accuracies(most_likely(probabilities), verbs.codes)
    brier = np.square(probabilities - one_hot(verbs.codes)).sum(1).mean()
    print(
        f"{name:36} macro {figures['macro']:.2f}  micro {figures['micro']:.2f}  Brier {brier:.3f}"
    )


def choice(verbs: Verbs) -> None:
    """Cross-validation on the training and validation verbs, split by lemma."""
    from gerund.encoders.loading import load_encoder
    from gerund.verbs import kernel
    from gerund.verbs.linear import fit_logistic
    from gerund.verbs.views import all_views

    verbs = verbs.split("train", "val")
    views, truth = all_views(verbs, load_encoder()), one_hot(verbs.codes)

    def left_out(names: list[str]) -> np.ndarray:
        gram = kernel.similarities([views[name] for name in names], np.arange(len(verbs)))
        return kernel.ridge_scores(gram, truth, verbs.lemmas)[1]

    report("name and definitions alone", left_out(["name", "definitions"]), verbs)
    for dropped in views:
        report(f"without {dropped}", left_out([name for name in views if name != dropped]), verbs)
    scores = left_out(list(views))
    report("every view", scores, verbs)

    lemmas = np.unique(verbs.lemmas, return_inverse=True)[1]
    folds = np.random.default_rng(0).permutation(len(verbs))[lemmas] % 5
    shared = np.empty_like(scores)
    for held in folds == np.arange(5)[:, None]:
        shared[held] = fit_logistic(scores[~held], verbs.codes[~held], 1.0).predict(scores[held])
    report("with the second stage", (kernel.as_probabilities(scores) + shared) / 2, verbs)


def shipped(verbs: Verbs) -> None:
    """The shipped tables on the test verbs, in each way that a user can give them."""
    from gerund.papers.zellers_choi.bags import first_definitions
    from gerund.verbs.views import participle

    test = verbs.split("test")
    plain, definitions = predict_attributes(test.templates), first_definitions(test)
    report("as listed", plain, test)
    sentences = [f"a person is {participle(template)}" for template in test.templates]
    report('as "a person is VERBing"', predict_attributes(sentences), test)
    report("with the first definition", predict_attributes(test.templates, definitions), test)
    report("from the definition alone", predict_attributes([""] * len(test), definitions), test)

    chosen = most_likely(plain)
    confidence = [
        np.maximum(plain[:, span.start], 1 - plain[:, span.start])
        if attribute.binary
        else plain[:, span].max(1)
        for attribute, span in zip(ATTRIBUTES, SPANS, strict=True)
    ]
    error = calibration_error(np.concatenate(confidence), (chosen == test.codes).T.ravel(), 10)
    print(f"Calibration error over all answers: {error:.3f}")
    read = [read_phrase(s).template == t for s, t in zip(sentences, test.templates, strict=True)]
    print(f"Sentences read as their template: {sum(read)} of {len(read)}")
    print(accuracies(chosen, test.codes))


def speed(_: Verbs) -> None:
    """The whole command, in a new process each time."""
    model, rng = shipped_model(), np.random.default_rng(0)
    for count in (1, 1_000, 10_000):
        pairs = zip(
            rng.choice(list(model.verbs.rows), count),
            rng.choice(list(model.objects.rows), count, replace=False),
            strict=True,
        )
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "phrases.txt"
            file.write_text("\n".join(f"{verb} the {thing}" for verb, thing in pairs), "utf-8")
            command = [sys.executable, "-m", "gerund", "verb", "--format=jsonl", "--actions-file"]
            times = []
            for _ in range(3):
                start = time.perf_counter()
                subprocess.run([*command, file], capture_output=True, check=True)
                times.append(time.perf_counter() - start)
        print(f"{count:6,} phrases: {median(times):.2f} s")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (choice, shipped, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    jobs[arguments.job](read_verbs(verb_folder(arguments.data)))
