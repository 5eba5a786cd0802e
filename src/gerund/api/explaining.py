"""Why a photo got its answer."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from PIL import Image, ImageOps

from gerund.answering.engine import Engine
from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.answering.recognising import Asking, Recognition
from gerund.answering.tagger import Tagger, check_top
from gerund.errors import GerundError
from gerund.explaining import heatmaps
from gerund.explaining.occlusion import log_odds, occlusion, summarise
from gerund.library.sources import Source, as_image, as_list
from gerund.model.arrays import Embeddings
from gerund.model.result import Result
from gerund.readers.actions import ActionList
from gerund.readers.filenames import kind_by_name
from gerund.recognizers.attributes.photos import attribute_reader, contrasts
from gerund.recognizers.attributes.recognizer import AttributeRecognizer
from gerund.recognizers.attributes.tables import action_attributes
from gerund.verbs.schema import describe

LARGEST_GRID = 14


def explain(
    engine: Engine,
    photo: Source,
    actions: ActionList | None = None,
    *,
    top: int = 3,
    grid: int = 5,
    picture: str | os.PathLike[str] | None = None,
    **asking: Unpack[Asking],
) -> Result:
    """What `tag` says of one photo, with the photo's `attributes` and an `explanation`.

    Blocks of a `grid` × `grid` mesh are covered in turn, to see which set the winner above the
    runner-up; 0 skips that. `picture` is a PNG file to draw the maps in.
    """
    source = _one_photo(photo)
    if grid not in (0, *range(3, LARGEST_GRID + 1)):
        raise GerundError(f"The grid is {grid}. Give 3 to {LARGEST_GRID} cells a side, or 0.")
    check_top(top)
    out = None if picture is None else heatmaps.check_destination(Path(picture).expanduser())
    if asking.get("people") or asking.get("boxes") is not None:
        raise GerundError("explain looks at a whole photo. Crop the person, and give that.")
    if asking.get("best"):
        raise GerundError("explain shows what one encoder sees. Leave out --best.")
    recognition = Recognition(engine, actions, **asking)
    with recognition.workspace:
        return explained(recognition, recognition.pipeline, source, top, grid, out)


def explained(
    recognition: Recognition,
    pipeline: Pipeline,
    source: Source,
    top: int,
    grid: int,
    out: Path | None = None,
) -> Result:
    """`explain`, for arguments that have been checked. With groups, it explains the first."""
    workspace, progress = recognition.workspace, recognition.workspace.progress
    question = next(iter(pipeline.questions.values()))
    [entry] = workspace.entries([source])
    [result] = Tagger(pipeline, workspace, max(top, 2)).results([entry])
    if result.actions is None:
        return result

    place_of = {action.name: place for place, action in enumerate(question.actions)}
    best = [place_of[scored.name] for scored in result.actions]
    own = action_attributes([question.actions[place] for place in best])
    names = [scored.name for scored in result.actions]
    explanation: dict[str, Any] = {
        "action_attributes": dict(zip(names[:top], map(describe, own), strict=False))
    }
    pair = (best[0], best[1]) if len(best) > 1 else None
    if pair:
        explanation |= {"winner": names[0], "runner_up": names[1]}
        explanation |= _margin(recognition, question, entry.vector, pair)
    if workspace.encoder.reads_text:
        read = attribute_reader(workspace.encoder, progress)(entry.vector[None])[0]
        result = replace(result, attributes=describe(read))
        if pair:
            explanation["contrasts"] = contrasts(read, own[0], own[1])

    pixels = workspace.encoder.prepare(as_image(source, workspace.encoder.size))
    if workspace.encoder.has_attention:
        explanation["attention"] = workspace.encoder.attention(pixels).tolist()
    if pair and grid:
        falls = occlusion(pixels, workspace.encoder, question.scorer, pair, grid, progress)
        explanation["occlusion"] = summarise(falls)
    if out:
        image = as_image(source, heatmaps.PANEL)
        crops = workspace.encoder.crops
        heatmaps.save_panels(_panels(image, crops, explanation), out)
        explanation["picture"] = str(out)
    return replace(result, actions=(result.actions or ())[:top], explanation=explanation)


def _one_photo(photo: Source) -> Source:
    sources = as_list(photo)
    if len(sources) != 1:
        raise GerundError(f"explain takes one photo, and was given {len(sources)}.")
    [source] = sources
    if isinstance(source, str) and (Path(source).is_dir() or kind_by_name(source) == "video"):
        kind = "folder" if Path(source).is_dir() else "video"
        raise GerundError(f"{source} is a {kind}. Give explain one photo, or use `gerund tag`.")
    return source


def _margin(
    recognition: Recognition, question: Question, vector: Embeddings, pair: tuple[int, int]
) -> dict[str, Any]:
    margin: dict[str, Any] = {"log_odds": log_odds(question.scorer, vector[None], pair).item()}
    if isinstance(recognition.recognizer, AttributeRecognizer):
        margin["terms"] = recognition.recognizer.margin_terms(
            vector, question.actions, recognition.workspace.encoder, pair
        )
    return margin


def _panels(
    image: Image.Image, crops: bool, explanation: dict[str, Any]
) -> list[tuple[str, Image.Image]]:
    size = (heatmaps.PANEL, heatmaps.PANEL)
    photo = ImageOps.fit(image, size) if crops else ImageOps.contain(image, size)
    panels = [("The middle of the photo, which the encoder sees" if crops else "The photo", photo)]
    if "occlusion" in explanation:
        effects = np.array(explanation["occlusion"]["cells"])
        # A floor of 1, so that a photo where no cell matters is not painted as if some did.
        painted = heatmaps.tinted(photo, effects, max(1.0, np.abs(effects).max()))
        caption = f"Orange favours {explanation['winner']}; blue, {explanation['runner_up']}"
        panels.append((caption, painted))
    if "attention" in explanation:
        lit = heatmaps.spotlight(photo, np.array(explanation["attention"]))
        panels.append(("Where the encoder's last layer attends, whatever the actions", lit))
    return panels
