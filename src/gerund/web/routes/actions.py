"""The action list."""

from collections import Counter

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from gerund.collection import concepts, lists
from gerund.collection.editing import Change
from gerund.collection.project import revision_of
from gerund.exports.tables import csv_text
from gerund.model.actions import Action
from gerund.readers.actions import is_tree_file, to_actions
from gerund.readers.trees import read_tree
from gerund.web.context import UPLOAD, Editor, Files, Seen, Upload
from gerund.web.shapes import Item, Text, describe

router = APIRouter(prefix="/actions", tags=["Actions"])


class Pile(BaseModel):
    id: str | None = Field(description="Outlasts a new name. Null in the built-in list.")
    revision: str | None
    name: Text
    description: Text
    group: Text
    count: int = Field(description="Files. One counts for each action of anyone in it.")
    corrected: int
    examples: list[Item]


class Group(BaseModel):
    name: Text = Field(description="Empty for a list without groups.")
    none: int = Field(description="Files with none of this group's actions.")
    none_examples: list[Item]


class ActionList(BaseModel):
    built_in: bool = Field(description="True while the user has no list.")
    revision: str
    strictness: float
    actions: list[Pile]
    groups: list[Group]
    none: int = Field(description="As in the first group.")
    none_examples: list[Item]


class NewActions(BaseModel):
    text: str = Field(description="Names between commas or on lines, or groups as in `--actions`.")
    group: str = ""


class Changed(BaseModel):
    name: str | None = None
    description: str | None = None
    group: str | None = None
    same: bool = Field(True, description="Whether a new name keeps the corrections and learning.")


class NewGroupName(BaseModel):
    old: str
    new: str


class NewList(BaseModel):
    actions: list[Action] = Field(description="Empty for the built-in vocabulary.")
    renamed: dict[str, str] = Field({}, description="Old to new names, to keep their corrections.")


class Strictness(BaseModel):
    strictness: float = Field(ge=0, le=1, description="0 always answers; 1 hardly ever does.")
    seen: float | None = Field(None, description="The value that you saw.")


class Concept(BaseModel):
    node: str = Field(concepts.ROOT, description="The node whose leaves become the list.")


@router.get("", response_model_exclude_unset=True)
def actions(collection: Files, examples: bool = False) -> ActionList:
    """The list, with a count for each action, and on request a few of its files."""
    with collection.changing:
        answers, project = collection.answers, collection.project
    ids = {action.name: id for id, action in project.listed.items()}
    taught = Counter(lesson.said.action for lesson in answers.lessons)

    def some(name: str | None, group: str) -> list[Item]:
        return [Item(**describe(x)) for x in answers.examples(name, group)] if examples else []

    groups = [
        Group(name=x, none=len(answers.piles.rows(None, x)), none_examples=some(None, x))
        for x in answers.groups
    ]
    return ActionList(
        built_in=not ids,
        revision=project.list_revision,
        strictness=project.strictness,
        actions=[
            Pile(
                id=(id := ids.get(action.name)),
                revision=id and revision_of(project.things[f"action/{id}"]),
                name=action.name,
                description=action.description,
                group=action.group,
                count=len(answers.piles.rows(action.name)),
                corrected=taught[action.name],
                examples=some(action.name, action.group),
            )
            for action in answers.actions
        ],
        groups=groups,
        none=groups[0].none,
        none_examples=groups[0].none_examples,
    )


@router.post("", status_code=204)
def add(collection: Files, apply: Editor, new: NewActions) -> None:
    """Add actions. A change to the list tags everything again, and encodes no photo."""
    apply(lambda: lists.add(collection.project, lists.typed_actions(new.text), new.group))


@router.put("", status_code=204)
def replace_list(collection: Files, apply: Editor, new: NewList, revision: Seen = None) -> None:
    """Replace the list."""
    apply(lambda: lists.replace_all(collection, new.actions, None, revision, new.renamed))


@router.put("/strictness", status_code=204)
def set_strictness(collection: Files, apply: Editor, new: Strictness) -> None:
    """Trade answers for precision, as `--strictness` does."""
    apply(lambda: lists.set_strictness(collection.project, new.strictness, new.seen))


@router.post("/groups/rename", status_code=204)
def rename_group(collection: Files, apply: Editor, names: NewGroupName) -> None:
    """Rename a group, or merge it with the one that has the new name."""
    apply(lambda: lists.rename_group(collection.project, names.old, names.new))


@router.post("/file", status_code=204, openapi_extra=UPLOAD)
def open_list(collection: Files, apply: Editor, file: Upload, revision: Seen = None) -> None:
    """Replace the list by the body, a file that `--actions-file` would take."""
    listed, tree = to_actions(file), read_tree(file) if is_tree_file(file) else None
    apply(lambda: lists.replace_all(collection, listed, tree, revision))


@router.get("/file", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def save_list(collection: Files) -> Response:
    """The list as CSV."""
    listed = collection.project.actions or collection.answers.actions
    columns = ["action", "description", *["group"] * bool(listed[0].group)]
    rows = (dict(zip(columns, (x.name, x.description, x.group), strict=False)) for x in listed)
    return Response(csv_text(columns, rows), media_type="text/csv")


@router.post("/concepts", status_code=204)
def take_concepts(collection: Files, apply: Editor, chosen: Concept, revision: Seen = None) -> None:
    """Replace the list by a branch of the concept tree."""

    def plan() -> Change:
        branch = concepts.concept(collection.project, chosen.node).node
        return lists.replace_all(collection, branch.actions, branch, revision)

    apply(plan)


@router.patch("/{id}", status_code=204)
def update(collection: Files, apply: Editor, id: str, new: Changed, revision: Seen = None) -> None:
    """Change an action's name, description or group."""
    apply(lambda: lists.update(collection.project, id, revision, **new.model_dump()))


@router.delete("/{id}", status_code=204)
def remove(collection: Files, apply: Editor, id: str, revision: Seen = None) -> None:
    """Take an action off the list. Its corrections count again if it comes back."""
    apply(lambda: lists.remove(collection, id, revision))
