// The menus that narrow the grid.

import { state } from "../api.js";
import { field, h } from "../dom.js";
import { NONE, number, sentence } from "../format.js";

const MENUS = {
  Action: ["action", "none", "group", "corrected"],
  Attribute: ["attribute"],
  Folder: ["folder"],
  Kind: ["kind"],
};
export const FILTERS = Object.values(MENUS).flat();

export function filterMenus(asked, { folders, attributes }, ask) {
  const { actions, groups, built_in: builtIn } = state.list;
  const listed = actions.filter((one) => !builtIn || one.count || one.name === asked.action);
  if (builtIn) listed.sort((one, other) => one.name.localeCompare(other.name));
  const options = {
    Action: [
      ...listed.map(({ name, count }) => [`${name} (${number(count)})`, { action: name }]),
      ...groups.map(({ name, none }) => [
        `${name ? `${name}: ${NONE.toLowerCase()}` : NONE} (${number(none)})`,
        { none: "true", group: name },
      ]),
      ["Answered by me", { corrected: "true" }],
    ],
    Attribute: attributes.map(({ label, value }) => [sentence(label), { attribute: value }]),
    Folder: folders.map(({ label, value }) => [label, { folder: value }]),
    Kind: [
      ["Photos", { kind: "photo" }],
      ["Videos", { kind: "video" }],
    ],
  };
  return Object.entries(MENUS).map(([title, names]) => {
    // An option's value is the JSON of the parameters that it sets, so any name is a safe value.
    const valueOf = (sets) =>
      JSON.stringify(Object.fromEntries(names.map((x) => [x, sets[x] ?? ""])));
    const offered = [["Any", {}], ...options[title]];
    // A filter that is in force is always on show, also if its folder or action has gone.
    if (!offered.some(([, sets]) => valueOf(sets) === valueOf(asked)))
      offered.push([
        names
          .map((name) => asked[name])
          .filter(Boolean)
          .join(", "),
        asked,
      ]);
    return field(
      title,
      h(
        "select",
        { value: valueOf(asked), onchange: ({ target }) => ask(JSON.parse(target.value)) },
        offered.map(([label, sets]) =>
          h("option", { key: valueOf(sets), value: valueOf(sets) }, label),
        ),
      ),
    );
  });
}
