// An action as a coloured label, a list of scores to choose from, and storing the choice.

import { refresh, state } from "../api.js";
import { h, icon, once } from "../dom.js";
import { announce, send } from "../edits.js";
import { NONE, percent } from "../format.js";

const places = once(({ actions }) => new Map(actions.map(({ name }, place) => [name, place])));
const groups = once(({ actions }) => Map.groupBy(actions, ({ group }) => group));
const suggestions = once((actions) =>
  h(
    "datalist",
    { id: "action-names" },
    actions.map(({ name }) => h("option", { value: name })),
  ),
);

/** Steps of the golden angle keep the actions that are near in the list far apart in hue. */
export function colour(action) {
  if (action === null) return "var(--none)";
  const place =
    places(state.list).get(action) ??
    [...action].reduce((sum, letter) => sum + letter.codePointAt(0), 0); // a tree's broader action
  return `oklch(${[0.62, 0.76, 0.54].at(place % 3)} 0.14 ${(185 + place * 137.5) % 360})`;
}

export const actionLabel = (action) =>
  h(
    "span.action",
    {},
    h("span.swatch", { "--colour": colour(action) }),
    h(action === null ? "span.muted" : "span", {}, action ?? NONE),
  );

export const yours = () =>
  h("span.yours", { title: "Your answer" }, icon("check"), h("span.unseen", {}, "Your answer"));

/** A button for each of the best actions, for the answer, for none of these, and a box for others. */
export function choices({ actions, action, group = "" }, choose, key) {
  const choice = (name, score, shortcut) =>
    h(
      "button.choice",
      {
        key: JSON.stringify([key, name]),
        "aria-pressed": String(name === action),
        "aria-keyshortcuts": shortcut,
        "--share": score ?? 0,
        "--colour": colour(name),
        onclick: () => choose(name),
      },
      h("kbd", { "aria-hidden": "true" }, shortcut ?? "·"),
      actionLabel(name),
      score !== null && h("span.score", {}, percent(score)),
    );
  return h(
    "div.choices",
    { role: "group", "aria-label": "Choose the right action" },
    actions.map(({ name, score }, place) => choice(name, score, String(place + 1))),
    action && !actions.some(({ name }) => name === action) && choice(action, null),
    choice(null, null, "0"),
    otherAction(group, choose),
  );
}

/** The keys that `choices` shows. `shown` gives the question on show, with its `choose`. */
export function choiceKeys(shown) {
  const pick = (place) => () => {
    const { actions = [], choose } = shown() ?? {};
    return place === 0 ? choose?.(null) : actions[place - 1] && choose(actions[place - 1].name);
  };
  return {
    ...Object.fromEntries([0, 1, 2, 3, 4, 5].map((place) => [place, pick(place)])),
    "/": () => document.querySelector(".choices input")?.focus(),
  };
}

function otherAction(group, choose) {
  const actions = groups(state.list).get(group) ?? [];
  const leave = (input) => {
    input.value = "";
    input.closest("[tabindex='-1']").focus({ preventScroll: true });
  };
  function onsubmit(event) {
    event.preventDefault();
    const [input] = event.target.elements;
    const typed = input.value.trim().toLowerCase();
    const names = actions.map(({ name }) => name);
    const exact = names.filter((name) => name.toLowerCase() === typed);
    const found = exact.length ? exact : names.filter((name) => name.toLowerCase().includes(typed));
    if (found.length === 1) return (leave(input), choose(found[0]));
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
    h("input", {
      list: "action-names",
      placeholder: "Another action…",
      "aria-label": "Another action",
      required: true,
      oninput: ({ target }) => target.setCustomValidity(""),
      onkeydown: ({ key, target }) => key === "Escape" && leave(target),
    }),
    suggestions(actions),
  );
}

// This tab's newest answers. The user has seen them, even before the screen has caught up.
const given = new Map();

/** Store an answer to a question, exactly as that was on show. Resolves to the edit. */
export async function correct({ id, version, revision, person, group, start, end }, action) {
  const about = JSON.stringify([version, person ?? null, group ?? ""]);
  const body = { item: id, version, person, group: group ?? "", start, end, action };
  const seen = () => ({ ...body, revision: Math.max(revision, given.get(about) ?? 0) });
  const stored = ({ answer }) => answer.id && given.set(about, answer.id);
  return send("POST", "corrections", seen, { then: stored });
}

/** `correct`, then show the new state, and say what happened. */
export async function answer(question, action) {
  const edit = await correct(question, action);
  await refresh();
  announce(edit);
}
