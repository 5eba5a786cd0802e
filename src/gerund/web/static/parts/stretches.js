// One tier's stretches in words: as a list, and as the time for each action.

import { h, once } from "../dom.js";
import { clock, percent, span } from "../format.js";
import { actionLabel, yours } from "./answers.js";

const LISTED = 6; // and one on each side, to go on by

export const stretchAt = ({ stretches }, time) =>
  stretches.find(({ end }) => time + 0.001 < end) ?? stretches.at(-1);

export function stretchList(tier, time, goTo) {
  const all = tier.stretches.filter(({ away }) => !away);
  const here = stretchAt(tier, time);
  const after = all.findIndex(({ end }) => end > time);
  const first = Math.floor((after < 0 ? all.length - 1 : after) / LISTED) * LISTED;
  const row = (one) =>
    h(
      "li",
      { key: one.start },
      h(
        "button",
        {
          "aria-current": one === here && "true",
          onclick: () => goTo(one),
        },
        h("span.muted", {}, span(one)),
        actionLabel(one.action),
        one.corrected ? yours() : h("span.score", {}, percent(one.score)),
      ),
    );
  return h(
    "section.panel.padded.stack",
    { key: "stretches" },
    h("h2", {}, all.length > LISTED ? "Stretches near the playhead" : "Stretches"),
    h("ol.stretches", {}, all.slice(Math.max(first - 1, 0), first + LISTED + 1).map(row)),
  );
}

export const legend = once(({ stretches }) =>
  h(
    "ul.legend",
    { "aria-label": "Time for each action" },
    [
      ...Map.groupBy(
        stretches.filter(({ away }) => !away),
        ({ action }) => action,
      ),
    ].map(([action, parts]) =>
      h(
        "li",
        {},
        actionLabel(action),
        h("span.muted", {}, clock(parts.reduce((sum, one) => sum + one.end - one.start, 0))),
      ),
    ),
  ),
);
