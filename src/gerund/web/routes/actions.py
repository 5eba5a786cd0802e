"""The action list."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from gerund.collection import teaching
from gerund.exports.tables import csv_text
from gerund.model.actions import Action
from gerund.readers.actions import is_tree_file, to_actions
from gerund.readers.trees import read_tree
from gerund.web.context import UPLOAD, App, Files, Upload
from gerund.web.shapes import Item, Text, describe

router = APIRouter(prefix="/actions", tags=["Actions"])


class Pile(BaseModel):
    name: Text
    description: Text
    count: int = Field(description="Files. A video counts for each action in its timeline.")
    corrected: int
    examples: list[Item]


class ActionList(BaseModel):
    built_in: bool = Field(description="True while the user has no list.")
    strictness: float
    actions: list[Pile]
    none: int = Field(description="Files with none of these actions.")
    none_examples: list[Item]


class NewList(BaseModel):
    actions: list[Action] = Field(description="Empty for the built-in vocabulary.")
    renamed: dict[str, str] = Field({}, description="Old to new names, to keep their corrections.")


class Strictness(BaseModel):
    strictness: float = Field(ge=0, le=1, description="0 always answers; 1 hardly ever does.")


class Concept(BaseModel):
    node: str = Field("0", description="The node whose leaves become the list.")


@router.get("", response_model_exclude_unset=True)
def actions(collection: Files, examples: bool = False) -> ActionList:
    """The list, with a count for each action, and on request a few of its files."""
    answers = collection.answers

    def some(name: str | None) -> list[Item]:
        return [Item(**describe(answer)) for answer in answers.examples(name)] if examples else []

    return ActionList(
        built_in=answers.predictions.recognition.open_list,
        strictness=answers.predictions.recognition.rules.strictness,
        actions=[
            Pile(
                name=action.name,
                description=action.description,
                count=len(answers.pile(action.name)),
                corrected=answers.taught[action.name],
                examples=some(action.name),
            )
            for action in answers.actions
        ],
        none=len(answers.pile(None)),
        none_examples=some(None),
    )


@router.put("", status_code=204)
def replace_list(collection: Files, new: NewList) -> None:
    """Replace the list, and tag everything again. No photo is encoded."""
    teaching.set_actions(collection, new.actions, new.renamed)


@router.put("/strictness", status_code=204)
def set_strictness(collection: Files, new: Strictness) -> None:
    """Trade answers for precision, as `--strictness` does."""
    collection.change(strictness=new.strictness)
    collection.settle()


@router.post("/file", status_code=204, openapi_extra=UPLOAD)
def open_list(collection: Files, file: Upload) -> None:
    """Replace the list by the body, a file that `--actions-file` would take."""
    if is_tree_file(file):
        collection.keep_hierarchy(read_tree(file))
    teaching.set_actions(collection, to_actions(file))


@router.get("/file", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def save_list(collection: Files) -> Response:
    """The list as CSV."""
    rows = ({"action": x.name, "description": x.description} for x in collection.answers.actions)
    return Response(csv_text(["action", "description"], rows), media_type="text/csv")


@router.post("/concepts", status_code=204)
def take_concepts(app: App, concept: Concept) -> None:
    """Replace the list by a branch of the concept tree."""
    app.collection.keep_hierarchy(branch := app.trees.node(concept.node))
    teaching.set_actions(app.collection, branch.actions)
