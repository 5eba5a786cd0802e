// The action list's editor. Each change is saved at once, and can be undone.

import { follow, get } from "../api.js";
import { field, fileButton, form, h, heading, iconButton, render, saveOrCancel } from "../dom.js";
import { change } from "../edits.js";
import { count, number, query } from "../format.js";
import { actionEditor, pileRow, strictness } from "../parts/piles.js";

const MOST_BUILT_IN = 100;

export function show(page, { signal }) {
  let list = null;
  let editing = null; // an action or a group, as it was when the user began to edit it

  async function add({ text, group }) {
    const box = page.querySelector("textarea");
    box.value = ""; // at once, as the next action may be typed while this one is saved
    try {
      await change("POST", "actions", { text, group });
    } catch (error) {
      box.value = [text, box.value].filter(Boolean).join(text.includes("\n") ? "\n" : ", ");
      throw error;
    }
  }

  function edit(thing) {
    const was = editing;
    draw((editing = thing));
    const label = CSS.escape(`Edit ${was?.id ? "" : "the group "}${was?.name}`);
    page.querySelector(thing ? ".editing input" : `[aria-label="${label}"]`)?.focus();
  }
  const cancel = () => edit(null);

  async function save(fields) {
    const thing = editing;
    try {
      if (thing.id)
        await change("PATCH", `actions/${thing.id}${query({ revision: thing.revision })}`, fields);
      else await change("POST", "actions/groups/rename", { old: thing.name, new: fields.name });
    } catch (error) {
      // The user has now been told, so saving again is meant.
      const { actions } = await get("actions").catch(() => list);
      thing.revision = actions.find(({ id }) => id === thing.id)?.revision;
      throw error;
    }
    if (editing !== thing) return;
    thing.name = fields.name.trim();
    cancel();
  }

  function tools(action) {
    const { id, name, revision } = action;
    if (!list.built_in) {
      return [
        iconButton("edit", `Edit ${name}`, () => edit({ ...action })),
        iconButton("close", `Remove ${name}`, () =>
          change("DELETE", `actions/${id}${query({ revision })}`),
        ),
      ];
    }
    const pick = () => {
      const box = page.querySelector("textarea");
      box.value = [box.value.trim(), name].filter(Boolean).join(", ");
    };
    return h("button.small", { "aria-label": `Pick ${name} for my list`, onclick: pick }, "Pick");
  }

  function section(group, most) {
    const { name, none, none_examples: examples } = group;
    let shown = list.actions.filter((one) => one.group === name);
    if (list.built_in)
      shown = shown
        .filter((one) => one.count)
        .sort((one, other) => other.count - one.count)
        .slice(0, MOST_BUILT_IN);
    const title =
      editing && !editing.id && editing.name === name
        ? form(
            "form.editing.row",
            { save, cancel },
            h("input.grow", { name: "name", value: name, "aria-label": "The group’s name" }),
            saveOrCancel(cancel),
          )
        : h(
            "div.row",
            {},
            h("h2", {}, name),
            iconButton("edit", `Edit the group ${name}`, () => edit({ name })),
          );
    return h(
      "section.group",
      { key: name },
      name && title,
      h(
        "ul.actions.panel",
        {},
        shown.map((one) =>
          one.id && one.id === editing?.id
            ? actionEditor(editing, save, cancel)
            : pileRow(one, most, tools(one)),
        ),
        pileRow({ name: null, group: name, count: none, examples }, most),
      ),
    );
  }

  function draw() {
    const { actions, groups, built_in: builtIn, revision } = list;
    const most = Math.max(1, ...groups.map(({ none }) => none), ...actions.map((one) => one.count));
    const submitOnEnter = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      event.target.form.requestSubmit();
    };
    render(
      page,
      heading(
        "Actions",
        summary(list),
        fileButton(
          "button",
          "Open a list…",
          ".txt,.csv,.tsv,.json,.xlsx,.xls,.ods,.boris",
          (file) => change("POST", `actions/file${query({ name: file.name, revision })}`, file),
        ),
        !builtIn && [
          h("a.button", { href: "/api/actions/file", download: "actions.csv" }, "Save as CSV"),
          h(
            "button",
            {
              key: "clear",
              onclick: () => change("PUT", `actions${query({ revision })}`, { actions: [] }),
            },
            "Clear",
          ),
        ],
      ),
      form(
        "form.adding",
        { save: add, cancel: () => {} },
        field(
          "New actions",
          h("textarea", {
            name: "text",
            rows: 1,
            required: true,
            placeholder: "riding a bike, reading, cooking",
            onkeydown: submitOnEnter,
          }),
        ),
        field(
          "In the group",
          h("input", { name: "group", list: "groups", placeholder: groups[0].name || "Optional" }),
        ),
        h("button.primary", {}, "Add"),
      ),
      h(
        "p.muted.small.hint",
        {},
        "Use any words, between commas or one a line. Each group, such as posture or task, gets an answer of its own.",
      ),
      h(
        "datalist",
        { id: "groups" },
        groups.map(({ name }) => name && h("option", { value: name })),
      ),
      groups.map((group) => section(group, most)),
      strictness(list.strictness),
    );
  }

  return follow(signal, async () =>
    draw((list = await get("actions", { examples: true }, signal))),
  );
}

function summary({ actions, groups, built_in: builtIn }) {
  if (builtIn) {
    return [
      `You have no list yet, so Gerund chooses from ${number(actions.length)} built-in actions. Your own list gives sharper answers. To take a branch of the built-in ones, go to `,
      h("a", { href: "#/tree" }, "Concepts"),
      ".",
    ];
  }
  if (groups.length > 1)
    return `Gerund gives each file one action from each of these ${groups.length} groups, or none.`;
  return actions.length === 1
    ? "Gerund gives each file this action, or none."
    : `Gerund gives each file one of these ${count(actions.length, "action")}, or none of them.`;
}
