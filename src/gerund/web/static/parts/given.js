// Every answer that the user has given for one file, each of which can be removed.

import { h, iconButton, once } from "../dom.js";
import { change } from "../edits.js";
import { NONE, span, whom } from "../format.js";
import { actionLabel } from "./answers.js";

export const givenAnswers = once(({ corrections }) => {
  if (!corrections.length) return null;
  function row({ id, action, person, start, end, counts }) {
    const where = [person !== null && whom(person), start !== null && span({ start, end })];
    const about = [...where, !counts && "not for this list or these people"].filter(Boolean);
    return h(
      "li",
      { key: id },
      h("div", {}, actionLabel(action), h("p.muted.small", {}, about.join(" · "))),
      iconButton("close", `Remove my answer: ${[action ?? NONE, ...about].join(", ")}`, () =>
        change("DELETE", `corrections/${id}`),
      ),
    );
  }
  return h(
    "section.panel.padded.stack",
    { key: "given" },
    h("h2", {}, "Your answers"),
    corrections.length > 1 &&
      h("p.muted.small", {}, "The newest is first, and wins where two answer the same thing."),
    h("ul.given", {}, corrections.toReversed().map(row)),
  );
});
