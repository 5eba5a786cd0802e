// The action list's editor. Each change is saved at once, and can be undone.

import { get, send, state, watch } from "../api.js";
import { field, fileButton, fill, h, heading, iconButton, refill } from "../dom.js";
import { count, number, query } from "../format.js";
import { actionLabel, colour } from "../parts/answers.js";
import { picture } from "../parts/grid.js";
import { toast } from "../parts/toast.js";

const ownList = () =>
  state.list.built_in
    ? []
    : state.list.actions.map(({ name, description }) => ({ name, description }));

/** Make a change to the list, and offer the way back. */
export async function changeList(message, method, path, body) {
  const actions = ownList();
  await send(method, path, body);
  const renamed = Object.fromEntries(
    Object.entries(body.renamed ?? {}).map(([old, now]) => [now, old]),
  );
  toast(message, { undo: () => send("PUT", "actions", { actions, renamed }) });
}

export async function show(page, { signal }) {
  const fetchList = () => get("actions", { examples: true }, signal);
  let list = await fetchList();
  let editing = null;
  const top = h("div");
  const rows = h("ul.actions.panel");
  const save = (message, actions, renamed) =>
    changeList(message, "PUT", "actions", { actions, renamed });
  const add = (names) =>
    save(names.length > 1 ? `Added ${names.length} actions.` : `Added “${names[0]}”.`, [
      ...ownList(),
      ...names.map((name) => ({ name })),
    ]);

  const adding = h("textarea", {
    rows: 1,
    required: true,
    "aria-label": "New actions",
    placeholder: "riding a bike, reading, cooking",
    onkeydown(event) {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      adding.form.requestSubmit();
    },
  });
  async function addTyped(event) {
    event.preventDefault();
    // A pasted list has one action a line, and then its commas belong to the names.
    const text = adding.value.trim();
    const typed = text.split(text.includes("\n") ? "\n" : /[,;\t，；、،]/).map((x) => x.trim());
    const seen = new Set(["", ...ownList().map(({ name }) => name.toLowerCase())]);
    const names = typed.filter((x) => !seen.has(x.toLowerCase()) && seen.add(x.toLowerCase()));
    if (names.length) await add(names);
    else if (typed.some(Boolean)) toast("That is on your list already.");
    adding.value = "";
  }

  function edit(name) {
    const was = editing;
    editing = name;
    draw();
    rows
      .querySelector(name === null ? `[data-key="${CSS.escape(`Edit ${was}`)}"]` : "input")
      ?.focus();
  }

  function editor({ name, description, corrected }) {
    const newName = h("input", { value: name, required: true });
    const newDescription = h("input", {
      value: description,
      placeholder: "Optional: what it looks like",
    });
    const carry = h("input", { type: "checkbox", checked: true });
    async function onsubmit(event) {
      event.preventDefault();
      const edited = { name: newName.value.trim(), description: newDescription.value.trim() };
      const renamed = carry.checked && edited.name !== name ? { [name]: edited.name } : {};
      await save(
        `Saved “${edited.name}”.`,
        ownList().map((one) => (one.name === name ? edited : one)),
        renamed,
      );
      list = await fetchList();
      editing = edited.name;
      edit(null);
    }
    return h(
      "li.editing",
      {},
      h(
        "form",
        { onsubmit, onkeydown: (event) => event.key === "Escape" && edit(null) },
        field("Name", newName),
        field("Description", newDescription),
        h(
          "div.row",
          {},
          h("button.primary", {}, "Save"),
          h("button", { type: "button", onclick: () => edit(null) }, "Cancel"),
        ),
        corrected > 0 &&
          h(
            "label.tick",
            {},
            carry,
            `It is the same action: keep my ${count(corrected, "correction")} under the new name`,
          ),
      ),
    );
  }

  const pictures = new Map(); // kept from one drawing to the next, so that they do not flicker
  function example(name, item) {
    const key = JSON.stringify([name, item.id, item.start]);
    if (!pictures.has(key)) pictures.set(key, picture(item, 320, { loading: "lazy" }));
    return pictures.get(key);
  }

  function draw() {
    const { actions, none, none_examples: noneExamples, built_in: builtIn } = list;
    const shown = builtIn
      ? actions
          .filter((one) => one.count)
          .sort((one, other) => other.count - one.count)
          .slice(0, 100)
      : actions;
    const most = Math.max(1, none, ...shown.map((one) => one.count));
    const row = ({ name, description, count: files, examples }, ...tools) =>
      h(
        "li",
        {},
        h(
          "div.naming",
          {},
          actionLabel(name),
          description && h("span.muted.small", {}, description),
        ),
        h(
          "span.examples",
          {},
          examples.map((item) => example(name, item)),
        ),
        h(
          "a.tally",
          {
            href: `#/${query(name === null ? { none: "true" } : { action: name })}`,
            "data-key": `count ${name}`,
            "aria-label": `${count(files, "file")}: ${name ?? "none of these"}`,
            "--share": files / most,
            "--colour": colour(name),
          },
          number(files),
        ),
        h("div.tools", {}, tools),
      );
    const tools = ({ name }) =>
      builtIn
        ? h(
            "button.small",
            { "aria-label": `Pick ${name} for my list`, onclick: () => pickFromBuiltIn(name) },
            "Pick",
          )
        : [
            iconButton("edit", `Edit ${name}`, () => edit(name)),
            iconButton("close", `Remove ${name}`, () =>
              save(
                `Removed “${name}”.`,
                ownList().filter((one) => one.name !== name),
              ),
            ),
          ];
    refill(
      top,
      heading(
        "Actions",
        builtIn
          ? `You have no list yet, so Gerund chooses from ${number(actions.length)} built-in actions. Your own list gives sharper answers.`
          : actions.length === 1
            ? "Gerund gives each file this action, or none."
            : `Gerund gives each file one of these ${count(actions.length, "action")}, or none of them.`,
        fileButton("button", "Open a list…", ".txt,.csv,.tsv,.json", (file) =>
          changeList(
            `Took the list in ${file.name}.`,
            "POST",
            `actions/file${query({ name: file.name })}`,
            file,
          ),
        ),
        !builtIn &&
          h(
            "a.button",
            { href: "/api/actions/file", download: "actions.csv", "data-key": "save" },
            "Save as CSV",
          ),
        !builtIn &&
          h(
            "button",
            { "data-key": "clear", onclick: () => save("Cleared your list.", []) },
            "Clear",
          ),
      ),
    );
    refill(
      rows,
      shown.map((one) => (one.name === editing ? editor(one) : row(one, tools(one)))),
      row({ name: null, count: none, examples: noneExamples }),
    );
  }

  function pickFromBuiltIn(name) {
    adding.value = [adding.value.trim(), name].filter(Boolean).join(", ");
  }

  fill(
    page,
    top,
    h("form.adding", { onsubmit: addTyped }, adding, h("button.primary", {}, "Add")),
    h(
      "p.muted.small.hint",
      {},
      "Use any words, in any language. Separate actions with commas, or paste one a line.",
    ),
    rows,
    h(
      "div.strictness",
      {},
      field(
        "How sure Gerund must be to give an answer",
        h("input", {
          type: "range",
          min: 0,
          max: 0.95,
          step: 0.05,
          value: list.strictness,
          onchange: (event) =>
            send("PUT", "actions/strictness", { strictness: event.target.valueAsNumber }),
        }),
      ),
      h(
        "div.row.spread.muted.small",
        {},
        h("span", {}, "Always answer"),
        h("span", {}, "More “none of these”"),
      ),
    ),
  );
  draw();
  watch(
    "change",
    async () => {
      list = await fetchList();
      if (editing === null) draw();
    },
    signal,
  );
}
