// The parts of the Actions screen: an action's row, its editor, and the strictness.

import { field, form, h, saveOrCancel } from "../dom.js";
import { change } from "../edits.js";
import { count, number, query } from "../format.js";
import { actionLabel, colour } from "./answers.js";
import { picture } from "./pictures.js";

/** With no name, it is the files with none of a group's actions. `most` is the largest count. */
export const pileRow = ({ id, name, description, group, count: files, examples }, most, tools) =>
  h(
    "li",
    { key: id ?? JSON.stringify(name) },
    h("div.naming", {}, actionLabel(name), description && h("span.muted.small", {}, description)),
    h(
      "span.examples",
      {},
      examples.map((item) => h("span", { key: item.id }, picture(item, 320, { loading: "lazy" }))),
    ),
    h(
      "a.tally",
      {
        href: `#/${query(name === null ? { none: "true", group } : { action: name })}`,
        "aria-label": `${count(files, "file")}: ${name ?? "none of these"}`,
        "--share": files / most,
        "--colour": colour(name),
      },
      number(files),
    ),
    h("div.tools", {}, tools),
  );

export const actionEditor = ({ id, name, description, group, corrected }, save, cancel) =>
  h(
    "li.editing",
    { key: id },
    form(
      "form",
      { cancel, save: (fields) => save({ ...fields, same: !corrected || "same" in fields }) },
      field("Name", h("input", { name: "name", value: name, required: true })),
      field(
        "Description",
        h("input", {
          name: "description",
          value: description,
          placeholder: "Optional: what it looks like",
        }),
      ),
      field(
        "Group",
        h("input", { name: "group", value: group, list: "groups", required: Boolean(group) }),
      ),
      saveOrCancel(cancel),
      corrected > 0 &&
        h(
          "label.tick",
          {},
          h("input", { type: "checkbox", name: "same", checked: true }),
          `It is the same action: keep my ${count(corrected, "answer")} under the new name`,
        ),
    ),
  );

let latest = null; // what this tab last set, until the screen has caught up with it

export function strictness(value) {
  async function onchange({ target }) {
    const body = { strictness: target.valueAsNumber, seen: latest ?? value };
    latest = body.strictness;
    try {
      await change("PUT", "actions/strictness", body);
    } catch (error) {
      target.value = value;
      target.blur(); // so that it follows the server again
      throw error;
    } finally {
      if (latest === body.strictness) latest = null;
    }
  }
  return h(
    "div.strictness",
    {},
    field(
      "How sure Gerund must be to give an answer",
      h("input", { type: "range", min: 0, max: 0.95, step: 0.05, value, onchange }),
    ),
    h(
      "div.row.spread.muted.small",
      {},
      h("span", {}, "Always answer"),
      h("span", {}, "More “none of these”"),
    ),
  );
}
