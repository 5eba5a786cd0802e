// The concept tree: browse it with its photos, rename and prune, and take it as the action list.

import { call, get, watch } from "../api.js";
import { emptyState, fileButton, fill, h, heading, icon, refill } from "../dom.js";
import { count, number, query } from "../format.js";
import { Grid } from "../parts/grid.js";
import { toast } from "../parts/toast.js";
import { changeList } from "./actions.js";

const PHOTOS = 120;
const unfolded = new Set();

// A node's id is its place at each level, such as "0.2.1", so its parent's id is a prefix.
const parentOf = (id) => id.split(".").slice(0, -1).join(".");
const everyNode = (node) => [node, ...node.children.flatMap(everyNode)];

export async function show(page, { parameters, signal }) {
  let root = await get("tree", {}, signal);
  let chosen = parameters.node ?? "0";
  const outline = h("nav.outline.panel", { "aria-label": "Concepts" });
  const title = h("div");
  const grid = new Grid();
  const note = h("p.muted", { role: "status" });

  async function change(message, method, path, body) {
    root = await call(method, path, body);
    toast(message, { undo: async () => ((root = await call("POST", "tree/undo")), draw()) });
    await draw();
  }

  async function discover(path, file) {
    fill(
      page,
      emptyState(
        "tree",
        "Reading the captions",
        "Finding the actions and grouping them can take a few minutes.",
        h("progress", { "aria-label": "Reading" }),
      ),
    );
    await change("Built a tree from the captions.", "POST", path, file).finally(draw);
  }

  const openers = (selector) => [
    fileButton(selector, "From a captions file…", ".txt,.token,.csv,.tsv,.json,.jsonl", (file) =>
      discover(`tree/captions${query({ name: file.name })}`, file),
    ),
    h("button", { onclick: () => discover("tree/own-captions") }, "From the photos’ captions"),
    fileButton("button", "Open a tree…", ".json", (file) =>
      change(`Opened ${file.name}.`, "POST", `tree/file${query({ name: file.name })}`, file),
    ),
  ];

  function branch(node) {
    const open = node === root || unfolded.has(node.id);
    const fold = () => (unfolded[open ? "delete" : "add"](node.id), drawOutline());
    return h(
      "li",
      {},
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
              "data-key": `fold ${node.id}`,
              onclick: fold,
            },
            icon("next"),
          ),
        h(
          "button.pick",
          {
            "aria-current": node.id === chosen && "true",
            "data-key": node.id,
            onclick: () => choose(node.id),
          },
          h("span", {}, node.name),
          h("span.muted.small", {}, number(node.photos)),
        ),
      ),
      open && node.children.length > 0 && h("ul", {}, node.children.map(branch)),
    );
  }
  const drawOutline = () => refill(outline, h("ul", {}, branch(root)));

  function drawTitle(node) {
    const leaves = everyNode(node).filter((one) => !one.children.length).length;
    function prune() {
      chosen = parentOf(node.id);
      return change(`Pruned “${node.name}”.`, "DELETE", `tree/nodes/${node.id}`);
    }
    refill(
      title,
      h(
        "div.row.spread",
        {},
        h("h2", {}, node.name),
        h(
          "div.row",
          {},
          h("button", { "data-key": "rename", onclick: () => rename(node) }, "Rename"),
          node !== root && h("button", { onclick: prune }, "Prune"),
          h(
            "button.primary",
            {
              onclick: () =>
                changeList(
                  `Your list is now ${count(leaves, "action")} from “${node.name}”.`,
                  "POST",
                  "actions/concepts",
                  { node: node.id },
                ),
            },
            `Use as my list (${count(leaves, "action")})`,
          ),
        ),
      ),
    );
  }

  function rename(node) {
    const input = h("input.grow", { value: node.name, required: true, "aria-label": "New name" });
    function onsubmit(event) {
      event.preventDefault();
      return change(`Renamed “${node.name}”.`, "PATCH", `tree/nodes/${node.id}`, {
        name: input.value,
      });
    }
    fill(
      title,
      h(
        "form.row",
        { onsubmit, onkeydown: (event) => event.key === "Escape" && drawTitle(node) },
        input,
        h("button.primary", { "data-key": "rename" }, "Save"),
        h("button", { type: "button", onclick: () => drawTitle(node) }, "Cancel"),
      ),
    );
    input.select();
  }

  async function drawPhotos() {
    const id = chosen;
    const { items, total } = await get(`tree/nodes/${id}/items`, { limit: PHOTOS }, signal);
    if (id !== chosen) return;
    grid.show(items);
    fill(
      note,
      !total
        ? "None of this concept’s photos is in this collection. Start Gerund with the folder that the tree was made from."
        : total > items.length
          ? `The ${items.length} most typical of ${count(total, "photo")}`
          : count(total, "photo"),
    );
  }

  function choose(id) {
    const node = everyNode(root).find((one) => one.id === id) ?? root;
    chosen = node.id;
    for (let above = chosen; above; above = parentOf(above)) unfolded.add(above);
    history.replaceState(null, "", `#/tree${query({ node: chosen })}`);
    drawOutline();
    drawTitle(node);
    return drawPhotos();
  }

  function draw() {
    if (signal.aborted) return;
    if (!root) {
      return fill(
        page,
        heading("Concepts"),
        emptyState(
          "tree",
          "No concept tree yet",
          "If your photos have captions, Gerund can find the actions in them and group them into a tree. They may be in one file, inside the photos, or in text files beside them.",
          openers("button.primary"),
        ),
      );
    }
    if (!outline.isConnected) {
      fill(
        page,
        heading(
          "Concepts",
          "The actions found in your captions, grouped by what they look like and mean.",
          openers("button"),
          h("a.button", { href: "/api/tree/file", download: "tree.json" }, "Save as JSON"),
        ),
        h("div.concepts", {}, outline, h("section.concept.stack", {}, title, note, grid.element)),
      );
    }
    return choose(chosen);
  }

  watch("change", () => outline.isConnected && drawPhotos(), signal);
  await draw();
}
