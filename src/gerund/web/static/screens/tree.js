// The concept tree: browse it with its photos, rename and prune, and take it as the action list.

import { follow, get, oneAtATime, refresh, state } from "../api.js";
import {
  agreed,
  emptyState,
  fileButton,
  form,
  h,
  heading,
  icon,
  render,
  saveOrCancel,
} from "../dom.js";
import { change } from "../edits.js";
import { count, number, query } from "../format.js";
import { grid, leaveTrail } from "../parts/grid.js";

const PHOTOS = 120;
const unfolded = new Set();

const everyNode = (node) => [node, ...node.children.flatMap(everyNode)];
// An id is the file's mark and then the places in that file, so it starts with its ancestors'.
const isWithin = (id, node) => `${id}.`.startsWith(`${node.id}.`);

export function show(page, { parameters, signal }) {
  let root = null;
  let wanted = parameters.node;
  let photos = null;
  let renaming = null;

  /** The concept that was chosen, or if that has gone, the nearest one above it. */
  const chosen = () => root && (everyNode(root).findLast((node) => isWithin(wanted, node)) ?? root);

  const load = oneAtATime(async () => {
    root = await get("tree", {}, signal);
    const { id } = chosen() ?? {};
    for (const node of root ? everyNode(root) : [])
      if (isWithin(id, node) && node.id !== id) unfolded.add(node.id);
    draw();
    const path = `tree/nodes/${id}/items`;
    // It may have been pruned meanwhile, which the next change will show.
    photos = id && { id, ...(await get(path, { limit: PHOTOS }, signal).catch(() => null)) };
    if (signal.aborted) return;
    leaveTrail(photos?.items ?? [], photos?.total > PHOTOS && { path });
    draw();
  });

  function choose({ id }) {
    [wanted, renaming] = [id, null];
    unfolded.add(id);
    history.replaceState(null, "", `#/tree${query({ node: id })}`);
    draw();
    return load();
  }

  async function replace(path, file, slow) {
    const { whole_revision: revision, edits } = root ?? {};
    const lost = edits ? ` and your ${count(edits, "edit")} to it` : "";
    if (
      root &&
      !(await agreed(`Replace this tree${lost}? You can undo that under History.`, "Replace"))
    )
      return;
    setTimeout(refresh, 200); // to show the job
    await change("POST", `tree/${path}${query({ name: file?.name, revision })}`, file, { slow });
  }

  const openers = (selector) => [
    fileButton(selector, "From a captions file…", ".txt,.token,.csv,.tsv,.json,.jsonl", (file) =>
      replace("captions", file, true),
    ),
    h(
      "button",
      { onclick: () => replace("own-captions", undefined, true) },
      "From the photos’ captions",
    ),
    h("button", { onclick: () => replace("built-in") }, "The built-in tree"),
    fileButton("button", "Open a tree…", ".json", (file) => replace("file", file)),
  ];

  function branch(node, current) {
    const open = node === root || unfolded.has(node.id);
    const fold = () => draw(unfolded[open ? "delete" : "add"](node.id));
    return h(
      "li",
      { key: node.id },
      h(
        "div.node",
        {},
        node !== root &&
          node.children.length > 0 &&
          h(
            "button.icon",
            {
              "aria-expanded": String(open),
              "aria-label": `Concepts under ${node.name}`,
              "data-repeats": true,
              onclick: fold,
            },
            icon("next"),
          ),
        h(
          "button.pick",
          { "aria-current": node === current && "true", onclick: () => choose(node) },
          h("span", {}, node.name),
          h("span.muted.small", {}, number(node.photos)),
        ),
      ),
      open &&
        node.children.length > 0 &&
        h(
          "ul",
          {},
          node.children.map((child) => branch(child, current)),
        ),
    );
  }

  function rename(node) {
    draw((renaming = node));
    const control = page.querySelector(node ? ".concept input" : ".concept button");
    control?.focus();
    control?.select?.();
  }

  function title(node) {
    const address = ({ id, revision }) => `tree/nodes/${id}${query({ revision })}`;
    const cancel = () => rename(null);
    if (renaming?.id === node.id) {
      const save = (fields) =>
        change("PATCH", address(renaming), fields).then(cancel, (error) => {
          renaming = null;
          throw error;
        });
      return form(
        "form.row",
        { save, cancel },
        h("input.grow", {
          name: "name",
          value: renaming.name,
          required: true,
          "aria-label": "New name",
        }),
        saveOrCancel(cancel),
      );
    }
    const leaves = everyNode(node).filter((one) => !one.children.length).length;
    const use = () =>
      change("POST", `actions/concepts${query({ revision: state.list.revision })}`, {
        node: node.id,
      });
    return h(
      "div.row.spread",
      { key: node.id },
      h("h2", {}, node.name),
      h(
        "div.row",
        {},
        h("button", { onclick: () => rename(node) }, "Rename"),
        node !== root && h("button", { onclick: () => change("DELETE", address(node)) }, "Prune"),
        h("button.primary", { onclick: use }, `Use as my list (${count(leaves, "action")})`),
      ),
    );
  }

  function draw() {
    const building =
      state.status.jobs.some(({ stage }) => stage === "Building the tree") &&
      emptyState(
        "tree",
        "Reading the captions",
        "Finding the actions and grouping them can take a few minutes.",
        h("progress", { "aria-label": "Reading" }),
      );
    if (building || !root) {
      const advice =
        "Gerund can find the actions in your photos’ captions, and group them into a tree. Captions may be in one file, inside the photos, or in text files beside them.";
      return render(
        page,
        heading("Concepts"),
        building || emptyState("tree", "No concept tree yet", advice, openers("button.primary")),
      );
    }
    const node = chosen();
    const { items = [], total } = photos?.id === node.id ? photos : {};
    render(
      page,
      heading(
        "Concepts",
        "Actions, from broad to narrow. Any branch can be your list.",
        openers("button"),
        h("a.button", { href: "/api/tree/file", download: "tree.json" }, "Save as JSON"),
      ),
      h(
        "div.concepts",
        {},
        h("nav.outline.panel", { "aria-label": "Concepts" }, h("ul", {}, branch(root, node))),
        h(
          "section.concept.stack",
          {},
          title(node),
          h("p.muted.summary", { role: "status" }, holdings(node, items, total)),
          grid(items),
        ),
      ),
    );
  }

  return follow(signal, load);
}

function holdings(node, items, total) {
  if (total === undefined) return null;
  if (total > items.length) return `The first ${items.length} of ${count(total, "file")}`;
  if (total) return count(total, "file");
  return node.photos
    ? "None of this concept’s photos is in this collection. Start Gerund with the folder that the tree was made from."
    : "No file has one of these actions under your present list.";
}
