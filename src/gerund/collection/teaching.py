"""Learning from the user's corrections, and the recognizer as a file."""

from collections.abc import Callable
from dataclasses import asdict

from gerund.answering.pipeline import tracks
from gerund.collection.catalogue import NotFound, to_entries
from gerund.collection.editing import Change, Stale, nothing
from gerund.collection.live import Collection
from gerund.collection.overview import Overview
from gerund.collection.project import Learned
from gerund.errors import GerundError
from gerund.evaluation.teaching import teach
from gerund.library.workspace import Workspace, stills
from gerund.model.labelled import Labelled, LabelledTrack
from gerund.model.observations import SCENE, Observations
from gerund.recognizers.listed import ListedRecognizer
from gerund.recognizers.saving import Usage, recognizer_bytes, save_recognizer
from gerund.system.counts import some
from gerund.system.threads import batches


def retrain(collection: Collection) -> Callable[[], Change]:
    """Learn from the corrections that count for this list. Gives the plan that puts it to use."""
    with collection.background.job("Learning"):
        listed, encoder = collection.project.list_revision, collection.workspace.encoder
        collection.settle(everything=True)
        examples = _examples(answers := collection.answers, collection.workspace)
        if all(label.action is None for label in examples.every_label):
            raise GerundError("Give at least one file an action in Review, and then retrain.")
        taught = teach(examples, answers.actions, collection.workspace)

    def plan() -> Change:
        if collection.project.list_revision != listed:
            raise Stale("Your list was changed while Gerund was learning. Retrain again.")
        save_recognizer(taught.recognizer, encoder, collection.project.recognizer_file(encoder))
        learned = Learned(len(examples.every_label), taught.accuracy, taught.name_accuracy)
        message = f"Retrained on {some(learned.examples, 'answer')}."
        return Change("learning", message, {f"learned/{encoder.space}": asdict(learned)})

    return plan


def forget_training(collection: Collection) -> Change:
    if (thing := f"learned/{collection.workspace.encoder.space}") not in collection.project.things:
        return nothing("No retraining is in use.")
    message = "Gerund no longer uses what it learned. Your answers stay."
    return Change("learning", message, {thing: None})


def saved_recognizer(collection: Collection) -> bytes:
    """A file with which `--recognizer` gives the answers that the app gives."""
    used = collection.predictions.recognition
    if not used.recognizer:
        raise NotFound("Nothing has been learned yet. Correct some answers, and retrain.")
    usage = Usage(used.rules.strictness, used.rules.closed, used.tree, used.open_list)
    listed = ListedRecognizer(used.actions, used.recognizer, {})
    return recognizer_bytes(listed, collection.workspace.encoder, usage)


def _examples(answers: Overview, workspace: Workspace) -> Labelled:
    """The corrections in force, but for those that name only a tree's broader action."""
    listed, catalogue = {None, *(action.name for action in answers.actions)}, answers.catalogue
    seen, labels = list[Observations](), []
    videos: dict[tuple[int, int], LabelledTrack] = {}
    for lessons in batches((x for x in answers.lessons if x.said.action in listed), 1024):
        entries = to_entries(workspace, [catalogue.item(lesson.row) for lesson in lessons])
        for (said, row, subject), entry in zip(lessons, entries, strict=True):
            if entry.kind == "video":
                if (row, subject) not in videos:
                    footage = tracks(workspace.footage(entry.digest), entry.people)[subject]
                    videos[row, subject] = LabelledTrack(footage, [], whole=False)
                videos[row, subject].labels.append(said)
            elif not entry.error:
                people = entry.people if subject != SCENE else None
                seen.append(people.seen[subject - 1 : subject] if people else stills([entry]))
                labels.append(said)
    return Labelled(Observations.joined(seen) if seen else None, labels, list(videos.values()))
