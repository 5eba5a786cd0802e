// Every edit to answers, people, the list and the tree, each of which can be undone alone.

import { follow, get, oneAtATime } from "../api.js";
import { emptyState, h, heading, render } from "../dom.js";
import { undo } from "../edits.js";

const PAGE = 100;
const KINDS = {
  answers: "Answers",
  people: "People",
  list: "Actions",
  tree: "Concepts",
  learning: "Learning",
};
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function show(page, { signal }) {
  const asked = { limit: PAGE, kind: "" };
  const ask = (changes) => load(Object.assign(asked, changes));
  const load = oneAtATime(async () => {
    const edits = await get("history", asked, signal);
    render(
      page,
      heading(
        "History",
        "Undoing an edit leaves the later ones as they are.",
        h(
          "select",
          { "aria-label": "Kind of edit", onchange: ({ target }) => ask({ kind: target.value }) },
          h("option", { value: "" }, "All edits"),
          Object.entries(KINDS).map(([value, label]) => h("option", { value }, label)),
        ),
      ),
      edits.length
        ? h("ol.panel.rows.edits", {}, edits.map(row))
        : emptyState("clock", "No edits yet", "Your answers and other changes are listed here."),
      edits.length === asked.limit &&
        asked.limit < 10000 &&
        h("button.more", { onclick: () => ask({ limit: asked.limit + PAGE }) }, "Show more"),
    );
  });
  return follow(signal, load);
}

function row(edit) {
  const { id, kind, message, made, undone } = edit;
  const label = message.startsWith("Undone") ? "Redo" : "Undo";
  return h(
    "li",
    { key: id },
    h(
      "div",
      {},
      h(undone ? "s.muted" : "span", {}, message),
      h("p.muted.small", {}, `${KINDS[kind]} · ${when.format(made * 1000)}`, undone && " · undone"),
    ),
    !undone &&
      kind !== "learning" &&
      h("button.small", { "aria-label": `${label}: ${message}`, onclick: () => undo(edit) }, label),
  );
}
