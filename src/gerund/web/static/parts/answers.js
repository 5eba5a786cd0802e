// An action as a coloured label, and a list of scores to choose from.

import { call, refresh, state } from "../api.js";
import { h, icon } from "../dom.js";
import { NONE, percent } from "../format.js";

/** Steps of the golden angle keep the actions that are near in the list far apart in hue. */
export function colour(action) {
  if (action === null) return "var(--none)";
  const place = state.list.actions.findIndex(({ name }) => name === action);
  return `oklch(${[0.62, 0.76, 0.54].at(place % 3)} 0.14 ${(185 + place * 137.5) % 360})`;
}

export const swatch = (action) => h("span.swatch", { "--colour": colour(action) });

export const actionLabel = (action) =>
  h(
    "span.action",
    {},
    swatch(action),
    h(action === null ? "span.muted" : "span", {}, action ?? NONE),
  );

export const yours = () =>
  h("span.yours", { title: "Your answer" }, icon("check"), h("span.unseen", {}, "Your answer"));

/** A button for each of the best actions and for none of these, and a box for any other. */
export function choices({ actions, action }, choose) {
  const choice = (name, score, key) =>
    h(
      "button.choice",
      {
        "aria-pressed": String(name === action),
        "aria-keyshortcuts": key,
        "data-key": key,
        "--share": score ?? 0,
        "--colour": colour(name),
        onclick: () => choose(name),
      },
      h("kbd", { "aria-hidden": "true" }, key),
      actionLabel(name),
      score !== null && h("span.score", {}, percent(score)),
    );
  return h(
    "div.choices",
    { role: "group", "aria-label": "Choose the right action" },
    actions.map(({ name, score }, place) => choice(name, score, String(place + 1))),
    choice(null, null, "0"),
    state.list.actions.length > actions.length && otherAction(choose),
  );
}

/** The keys that `choices` shows. `pick` gets a place among the best actions, or null for none. */
export const choiceKeys = (pick) => ({
  ...Object.fromEntries([0, 1, 2, 3, 4].map((place) => [place + 1, () => pick(place)])),
  0: () => pick(null),
  "/": () => document.querySelector(".choices input")?.focus(),
});

function otherAction(choose) {
  const names = state.list.actions.map(({ name }) => name);
  const input = h("input", {
    list: "action-names",
    placeholder: "Another action…",
    "aria-label": "Another action",
    required: true,
    oninput: () => input.setCustomValidity(""),
    onkeydown: (event) => event.key === "Escape" && input.blur(),
  });
  function onsubmit(event) {
    event.preventDefault();
    const typed = input.value.trim().toLowerCase();
    const exact = names.filter((name) => name.toLowerCase() === typed);
    const found = exact.length ? exact : names.filter((name) => name.toLowerCase().includes(typed));
    if (found.length === 1) return choose(found[0]);
    input.setCustomValidity(
      found.length
        ? "Several actions match. Type more."
        : "This is not on your list. Add it under Actions.",
    );
    input.reportValidity();
  }
  return h(
    "form.other",
    { onsubmit },
    h("kbd", { "aria-hidden": "true" }, "/"),
    input,
    h(
      "datalist",
      { id: "action-names" },
      names.map((name) => h("option", { value: name })),
    ),
  );
}

/** Store a correction. It is on disk when this resolves, to a function that undoes it. */
export async function correct({ id, start, end }, action) {
  const stored = await call("POST", "corrections", { item: id, action, start, end });
  refresh();
  return () => call("DELETE", `corrections/${stored.id}`).then(refresh);
}
