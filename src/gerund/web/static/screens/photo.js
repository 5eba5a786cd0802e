// A photo's page: its people, its answers, and why it got them.

import { h } from "../dom.js";
import { change } from "../edits.js";
import { asking, query } from "../format.js";
import { actionLabel, answer, choiceKeys, choices, yours } from "../parts/answers.js";
import { Explanation } from "../parts/explanation.js";
import { givenAnswers } from "../parts/given.js";
import { boxes, picture } from "../parts/pictures.js";
import { tierName } from "../parts/timeline.js";
import { personTools } from "../parts/tracks.js";

export function open(file) {
  const why = new Explanation(file);
  const tools = personTools({ redraw: file.draw, follow: (person) => file.pick({ person }) });
  let shown = null;

  function editor(item, tier) {
    const question = { ...item, ...tier };
    const choose = (action) => answer(question, action);
    shown = { actions: tier.actions, choose };
    const { id, version, revision, person, group } = question;
    const withdraw = () =>
      change("DELETE", `items/${id}/corrections${query({ version, revision, person, group })}`);
    return [
      h(
        "div.row.spread",
        {},
        h("h2", {}, asking(tier)),
        tier.corrected &&
          h(
            "span.row.small",
            {},
            yours(),
            h("button.link", { onclick: withdraw }, "Remove my answer"),
          ),
      ),
      tools(item, person),
      choices(tier, choose, [person, group]),
    ];
  }

  function tierList({ tiers }, chosen) {
    const peopled = tiers.some(({ person }) => person !== null);
    const row = (tier) =>
      h(
        "li",
        { key: JSON.stringify([tier.person, tier.group]) },
        h(
          "button",
          {
            "aria-current": tier === chosen && "true",
            onclick: () => file.pick({ person: tier.person, group: tier.group }),
          },
          h("span.muted", {}, tierName(tier, peopled)),
          actionLabel(tier.action),
          tier.corrected && yours(),
        ),
      );
    return (
      tiers.length > 1 &&
      h("ul.stretches.answers.panel", { "aria-label": "Answers" }, tiers.map(row))
    );
  }

  function view() {
    const { item, tier } = file;
    const people = [...Map.groupBy(item.tiers, ({ person }) => person)]
      .filter(([person]) => person !== null)
      .map(([person, own]) => ({
        person,
        box: own[0].box,
        actions: own.map(({ action }) => action),
        chosen: person === tier.person,
      }));
    shown = null;
    return h(
      "div.split",
      {},
      h(
        "div.stack",
        {},
        h(
          "div.stage",
          {},
          why.map() ?? [
            picture(item, 1600, { alt: item.name }),
            boxes(people, (person) => file.pick({ person })),
          ],
        ),
        why.switches(),
      ),
      h(
        "div.stack",
        {},
        tierList(item, tier),
        h(
          "section.panel.padded.stack",
          { key: "answer", tabindex: -1 },
          tier ? editor(item, tier) : h("p.muted", {}, "This photo is waiting to be tagged."),
          h("a.button", { href: `#/?like=${item.id}` }, "Find more like this"),
        ),
        givenAnswers(item),
        why.view(),
      ),
    );
  }

  return { view, update: () => void why.update(), keys: choiceKeys(() => shown) };
}
