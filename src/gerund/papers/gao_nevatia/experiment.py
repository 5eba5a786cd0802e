"""Gao and Nevatia's table 2: four ablations and three baselines."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scipy.special import softmax

from gerund.concepts.captioned import text_vectors
from gerund.concepts.clustering import Embed
from gerund.concepts.corpus import Corpus
from gerund.concepts.discovery import discover_tree
from gerund.concepts.matching import label_matrix, match_nodes
from gerund.errors import GerundError, require_extra
from gerund.library.workspace import Workspace
from gerund.model.arrays import Embeddings, Mask, Matrix
from gerund.model.metrics import mean_average_precision, recall_at_k
from gerund.papers.gao_nevatia.baselines import devise, svm_adaboost
from gerund.papers.gao_nevatia.tasks import Task, flickr_task, genome_task
from gerund.papers.rows import Row
from gerund.recognizers.base import Arrays
from gerund.recognizers.captions.recognizer import logits
from gerund.system.progress import Progress, silent

VGG16 = "timm/vgg16.tv_in1k"
FLAT, TREE = "ASA stages 1+2, flat concepts", "ASA stages 1+2, tree"
PAPER_GAIN = 1.7
RARE = 25
"""An action is rare if flat matching finds it some photos, but no more than these."""
_PROMPT_SCALE = 112.7
"""The default encoder's own logit scale."""

Figures = dict[str, float]


def concept_tree_table(
    data: Path | None = None,
    *,
    visual_genome: Path | None = None,
    encoders: Sequence[str | None] = (None, VGG16),
    seeds: int = 3,
    steps: int | None = None,
    fine_tune: bool = False,
    vectors: Path | None = None,
    progress: Progress = silent,
) -> Iterator[Row]:
    """Each method's row for each encoder and test set, in percent."""
    require_extra("torch", "Training the alignment network")
    if visual_genome:
        require_extra("captions", "Reading captions")
        task = genome_task(visual_genome, progress)
    elif data:
        task = flickr_task(data, progress)
    else:
        raise GerundError("Give --data, or a Visual Genome download as --visual-genome.")
    embed = text_vectors(vectors)
    for name in encoders:
        with Workspace(name, progress=progress) as workspace:
            corpus = task.train.encode(workspace)
            yield from Experiment(task, corpus, embed, workspace, steps, fine_tune).rows(seeds)


@dataclass(frozen=True)
class Experiment:
    task: Task
    corpus: Corpus
    embed: Embed
    workspace: Workspace
    steps: int | None
    fine_tune: bool

    def rows(self, seeds: int) -> Iterator[Row]:
        encoder, tests = self.workspace.encoder, self.task.tests
        found = {name: self.workspace.embed(test.paths) for name, test in tests.items()}
        runs: dict[str, dict[str, list[Figures]]] = defaultdict(dict)

        def keep(test: str, method: str, scores: Matrix, among: Mask | bool = True) -> None:
            if (truth := tests[test].truth[found[test][0]] & among).any():
                runs[test].setdefault(method, []).append(measure(scores, truth))

        if encoder.reads_text:
            for name, test in tests.items():
                prompts = [f"this is a photo of {action.words}." for action in test.actions]
                cosines = found[name][1] @ encoder.encode_phrases(prompts).T
                keep(name, "plain prompt", _PROMPT_SCALE * cosines)
        for seed in range(seeds):
            for name, scores, rare in self._trial(seed, found):
                for method, each in scores.items():
                    keep(name, method, each)
                for method in (FLAT, TREE):
                    keep(name, f"rare {method}", scores[method], rare)
        for name, methods in runs.items():
            setting, note = {"encoder": encoder.name, "test": name}, self.task.note
            on_rare = _gains(*(methods.pop(f"rare {method}", []) for method in (FLAT, TREE)))
            for method, figures in methods.items():
                yield Row(method, figures, None, setting, note)
            gains = _gains(methods[FLAT], methods[TREE])
            yield Row("gain from the tree", gains, {"map": PAPER_GAIN}, setting, note)
            if on_rare:
                yield Row("gain on rare actions", on_rare, None, setting, note)

    def _trial(
        self, seed: int, found: Mapping[str, tuple[list[int], Embeddings]]
    ) -> Iterator[tuple[str, dict[str, Matrix], Mask]]:
        """Each test set's name, each method's logits, and which actions are rare."""
        from gerund.papers.gao_nevatia.alignment import AlignmentNetwork, SemanticAlignment
        from gerund.papers.gao_nevatia.training import Trainer

        corpus, embed, progress = self.corpus, self.embed, self.workspace.progress
        encoder = self.workspace.encoder
        cnn = encoder if self.fine_tune and encoder.tunable else None
        discovery = discover_tree(corpus, embed, seed=seed, progress=progress)
        nodes = list(discovery.tree.walk())[1:]
        vsa = Trainer(corpus, embed, SemanticAlignment, None, seed, progress).stage_1(self.steps)
        untrained = Trainer(corpus, embed, AlignmentNetwork, cnn, seed, progress)
        first = untrained.copy().stage_1(self.steps)
        for name, test in self.task.tests.items():
            actions, (places, photos) = test.actions, found[name]
            baselines: dict[str, Arrays] = {
                "SVM + AdaBoost": svm_adaboost(actions, discovery.concepts, corpus, seed),
                "DeViSE": devise(actions, discovery.concepts, corpus, embed, seed),
                "visual-semantic alignment": vsa.arrays(actions),
            }
            scores = {method: logits(arrays, photos) for method, arrays in baselines.items()}
            aligned = first.scores(actions)
            flat, tree = (
                label_matrix(match_nodes(actions, among, corpus, aligned), len(aligned))
                for among in (discovery.tree.leaves, nodes)
            )
            for method, start, labels in (
                ("ASA stage 1", first, None),
                ("ASA stage 2", untrained, tree),
                (FLAT, first, flat),
                (TREE, first, tree),
            ):
                net = start if labels is None else start.copy().stage_2(actions, labels, self.steps)
                seen = net.encode([test.paths[place] for place in places]) if cnn else photos
                scores[method] = logits(net.arrays(actions), seen)
            yield name, scores, flat.any(0) & (flat.sum(0) <= RARE)


def _gains(flat: list[Figures], tree: list[Figures]) -> list[Figures]:
    return [{x: b[x] - a[x] for x in a} for a, b in zip(flat, tree, strict=True)]


def measure(scores: Matrix, truth: Mask) -> Figures:
    """`map` ranks photos by probability, as `gerund eval` does, and `raw_map` by the bare score."""
    return {
        "map": 100 * mean_average_precision(softmax(scores.astype(float), axis=1), truth),
        "raw_map": 100 * mean_average_precision(scores, truth),
        "recall_at_1": 100 * recall_at_k(scores, truth, 1),
        "recall_at_5": 100 * recall_at_k(scores, truth, 5),
    }
