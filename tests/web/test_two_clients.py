"""Two clients whose requests are delayed, repeated and dropped, and a server that restarts.

The model is what a user would expect from the replies, and the server must hold just that.
"""

import os
import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from unittest.mock import patch

from conftest import FakeEncoder
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from PIL import Image
from web.serving import by_name, in_process, node, settled, told

from gerund.collection.project import Project
from gerund.readers.trees import to_tree, write_tree

CLIENTS = st.sampled_from([0, 1])
PLACES = st.integers(0, 5)
FATES = st.lists(st.sampled_from(["now", "late"]), max_size=2)
"""When each copy of a request arrives. With none, it is dropped."""
CONCEPTS = ["one", "two", "three", "four"]


@dataclass(eq=False)
class Request:
    method: str
    path: str
    body: object
    thing: tuple
    value: object
    """What the thing is to become. None removes it."""
    seen: object
    """What its user saw it to be."""
    key: str = ""
    outcome: object = None
    undoes: "Request | None" = None
    before: object = None
    undone: bool = False


@dataclass
class View:
    """What one client last saw."""

    items: dict
    actions: list
    concepts: list
    values: dict = field(default_factory=dict)


class TwoClients(RuleBasedStateMachine):
    def __init__(self, media):
        super().__init__()
        self.media, self.running = media, ExitStack()
        self.home = Path(tempfile.mkdtemp(dir=media.parent))
        os.environ["GERUND_HOME"] = str(self.home)
        write_tree(to_tree(node("all", *map(node, CONCEPTS), node("stays")), ""), self.home / "t")
        self.start()
        self.views, self.late, self.done = [self.look(), self.look()], [], []
        self.numbers = count()
        view = self.views[0]
        self.things = {("action", x["id"]): x["name"] for x in view.actions}
        self.things |= {("concept", x["id"]): x["name"] for x in view.concepts}
        self.answers = {name: [] for name in view.items}
        """For each photo, the requests whose answers it has had."""

    def start(self):
        app = in_process(
            self.media, FakeEncoder(), self.home / "x", "red, blue", tree=self.home / "t"
        )
        self.server = self.running.enter_context(app)

    def teardown(self):
        self.running.close()
        shutil.rmtree(self.home)

    def look(self):
        settled(self.server)
        concepts = self.server.get("/api/tree").json()["children"]
        actions = self.server.get("/api/actions").json()["actions"]
        return View(by_name(self.server), actions, concepts)

    def standing(self, photo):
        return [request for request in self.answers[photo] if not request.undone]

    def send(self, request, fates):
        request.key = f"key {next(self.numbers)}"
        for fate in fates:
            self.deliver(request) if fate == "now" else self.late.append(request)

    def deliver(self, request):
        headers = {"Idempotency-Key": request.key}
        reply = self.server.request(
            request.method, request.path, json=request.body, headers=headers
        )
        assert reply.status_code < 500
        outcome = told(reply) if reply.is_success else reply.json()["detail"]
        if request.outcome is not None:
            assert outcome == request.outcome, "a repeat ends as the first did"
            return
        request.outcome = outcome
        if reply.is_success and outcome["kind"] != "nothing":
            self.confirmed(request)
        elif not reply.is_success and request.thing[0] in ("action", "concept"):
            assert self.things.get(request.thing) != request.seen, "only what is stale is refused"

    def confirmed(self, request):
        if earlier := request.undoes:
            assert not earlier.undone
            earlier.undone = True
            if earlier.thing[0] != "photo":
                assert (
                    self.things.get(earlier.thing) == earlier.value or earlier.thing[0] == "concept"
                )
                self.take_back(earlier)
            return
        self.done.append(request)
        if request.thing[0] == "photo":
            standing = self.standing(request.thing[1])
            shown = [x for x in standing if self.things.get(x.value)]
            assert all(x in request.seen for x in shown[-1:]), "an unseen answer is not replaced"
            self.answers[request.thing[1]].append(request)
            return
        if request.thing[0] == "new":
            listed = self.server.get("/api/actions").json()["actions"]
            request.thing = ("action", next(x["id"] for x in listed if x["name"] == request.value))
        assert self.things.get(request.thing) == request.seen, "nor is an unseen change"
        request.before, self.things[request.thing] = request.seen, request.value

    def take_back(self, request):
        """A concept's name and its pruning are undone apart."""
        if request.thing[0] == "action":
            self.things[request.thing] = request.before
            return
        own = [x for x in self.done if x.thing == request.thing]
        standing = [x.value for x in own if not x.undone]
        self.things[request.thing] = None if None in standing else [own[0].before, *standing][-1]

    @rule(client=CLIENTS)
    def refresh(self, client):
        self.views[client] = self.look()
        self.views[client].values = {name: self.standing(name) for name in self.answers}

    @rule(client=CLIENTS, photo=PLACES, action=PLACES, fates=FATES)
    def answer(self, client, photo, action, fates):
        view = self.views[client]
        name, item = list(view.items.items())[photo % len(view.items)]
        chosen = view.actions[action % len(view.actions)]
        body = {"item": item["id"], "revision": item["revision"], "action": chosen["name"]}
        meant, seen = ("action", chosen["id"]), view.values.get(name, [])
        self.send(Request("POST", "/api/corrections", body, ("photo", name), meant, seen), fates)

    @rule(fates=FATES)
    def add(self, fates):
        name = f"action {next(self.numbers)}"
        self.send(Request("POST", "/api/actions", {"text": name}, ("new",), name, None), fates)

    @rule(client=CLIENTS, of_tree=st.booleans(), place=PLACES, remove=st.booleans(), fates=FATES)
    def change(self, client, of_tree, place, remove, fates):
        view = self.views[client]
        # The list's first action and the tree's last concept stay, so neither is ever empty.
        if not (things := view.concepts[:-1] if of_tree else view.actions[remove:]):
            return
        seen, kind = things[place % len(things)], "concept" if of_tree else "action"
        path = f"/api/{'tree/nodes' if of_tree else 'actions'}/{seen['id']}"
        path += f"?revision={seen['revision']}"
        name = None if remove else f"name {next(self.numbers)}"
        method, body = ("DELETE", None) if remove else ("PATCH", {"name": name})
        self.send(Request(method, path, body, (kind, seen["id"]), name, seen["name"]), fates)

    @rule(place=PLACES, fates=FATES)
    def undo(self, place, fates):
        if self.done:
            earlier = self.done[-1 - place % len(self.done)]
            path = f"/api/history/{earlier.outcome['id']}/undo"
            self.send(Request("POST", path, None, ("undo",), None, None, undoes=earlier), fates)

    @rule(place=PLACES)
    def arrive(self, place):
        if self.late:
            self.deliver(self.late.pop(place % len(self.late)))

    @rule(killed=st.booleans())
    def restart(self, killed):
        """A killed server leaves the project's file behind its history."""
        with patch.object(Project, "save") if killed else ExitStack():
            self.running.close()
        self.start()

    @invariant()
    def the_server_holds_just_what_was_confirmed(self):
        view = self.look()
        things = {("action", x["id"]): x["name"] for x in view.actions}
        things |= {("concept", x["id"]): x["name"] for x in view.concepts}
        assert things == {thing: name for thing, name in self.things.items() if name}
        for photo, item in view.items.items():
            names = [name for x in self.standing(photo) if (name := self.things.get(x.value))]
            assert [item["action"]] * item["corrected"] == names[-1:]
            detail = self.server.get(f"/api/items/{item['id']}").json()
            assert len(detail["corrections"]) == len(self.standing(photo))


def test_no_confirmed_change_is_lost_and_no_other_is_stored(tmp_path):
    (media := tmp_path / "media").mkdir()
    for colour in ("red", "blue"):
        Image.new("RGB", (9, 9), colour).save(media / f"{colour}.png")
    runs = int(os.environ.get("GERUND_TEST_RUNS", 12))
    run_state_machine_as_test(
        lambda: TwoClients(media),
        settings=settings(max_examples=runs, stateful_step_count=40, phases=[Phase.generate]),
    )
