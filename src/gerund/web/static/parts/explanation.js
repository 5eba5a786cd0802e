// Why a photo got its answer: in words, in attributes and as maps.

import { get, state } from "../api.js";
import { h } from "../dom.js";
import { percent, sentence } from "../format.js";

const GROUPS = ["motion", "social", "body", "duration"];
const ASIDE = "Attributes are read apart from the answer: they describe it, and do not cause it.";
const VIEWS = { photo: "Photo", occlusion: "What decided it", attention: "Where it looked" };

export class Explanation {
  #scores = null;
  #found = null;
  #view = "photo";
  #maps = {};

  constructor(file) {
    this.file = file;
  }

  /** Ask again if the scores have changed. */
  async update() {
    const { item, signal, draw } = this.file;
    const scores = JSON.stringify(item.actions);
    if (!item.actions.length || scores === this.#scores) return;
    [this.#scores, this.#found, this.#view, this.#maps] = [scores, null, "photo", {}];
    const found = await get(`items/${item.id}/explanation`, {}, signal).catch((error) => ({
      error,
    }));
    if (scores === this.#scores) draw((this.#found = found));
  }

  async #show(name) {
    const { item, draw } = this.file;
    draw((this.#view = name));
    if (name === "photo" || this.#maps[name]) return;
    const map = (this.#maps[name] = { image: new Image() });
    map.image.alt = VIEWS[name];
    map.image.src = `/api/items/${item.id}/map?kind=${name}&revision=${state.status.revision}`;
    map.state = await map.image.decode().then(
      () => "drawn",
      () => "failed",
    );
    draw();
  }

  /** The map that stands in for the photo, if there is one. */
  map() {
    return this.#maps[this.#view]?.state === "drawn" ? this.#maps[this.#view].image : null;
  }

  switches() {
    const why = this.#found?.explanation;
    const offered = { photo: true, occlusion: why?.runner_up, attention: why?.attention };
    const about = {
      failed: "This picture could not be made.",
      drawn:
        this.#view === "attention"
          ? "The bright parts are those that the model attends to most, whatever the actions."
          : `Orange parts favour “${why?.winner}”, and blue parts “${why?.runner_up}”. Each was tested by covering it.`,
    }[this.#maps[this.#view]?.state];
    const button = ([name, label]) =>
      offered[name] &&
      h(
        "button",
        { "aria-pressed": String(name === this.#view), onclick: () => this.#show(name) },
        label,
      );
    return h(
      "div.row",
      {},
      h("div.views", { role: "group", "aria-label": "View" }, Object.entries(VIEWS).map(button)),
      h(
        "p.muted.small",
        { role: "status" },
        this.#view !== "photo" && (about ?? "Working it out…"),
      ),
    );
  }

  view() {
    const { item } = this.file;
    const { error, attributes, explanation } = this.#found ?? {};
    const of =
      item.tiers.length > 1 && `, for the whole picture${item.group ? `’s ${item.group}` : ""}`;
    return h(
      "section.panel.padded.stack",
      { key: "why" },
      h("h2", {}, "Why", of),
      !this.#found && h("progress", { "aria-label": "Explaining" }),
      error && h("p.muted", {}, error.message),
      explanation && h("p", {}, lead(item, explanation)),
      attributes && [attributeTable(attributes, explanation), h("p.muted.small", {}, ASIDE)],
    );
  }
}

function lead({ action, corrected, actions: [best] }, why) {
  const { winner, runner_up: runnerUp, log_odds: logOdds } = why;
  const nearest = `“${best.name}”, at ${percent(best.score)}`;
  if (corrected) return `This is your answer. The model’s own best is ${nearest}.`;
  if (action === null)
    return `No listed action is likely enough for the strictness that is set. The nearest is ${nearest}.`;
  if (action !== winner) return `The model is not sure which kind of “${action}” this is.`;
  if (!runnerUp) return `The model gives ${nearest}.`;
  if (logOdds < 0) return `A second look puts “${winner}” ahead of “${runnerUp}”.`;
  const times = Math.exp(logOdds);
  const ratio = times > 1000 ? "over 1,000" : times.toFixed(times < 10 ? 1 : 0);
  return `The model finds “${winner}” ${ratio} times as likely as “${runnerUp}”.`;
}

function attributeTable(attributes, { action_attributes: own, winner }) {
  const cell = ({ value }) => h("td", {}, [value].flat().join(", ") || "–");
  const columns = [
    ["This photo", attributes],
    ...Object.entries(own).sort(([one], [other]) => (other === winner) - (one === winner)),
  ];
  return h(
    "table.facts",
    { "aria-label": "Attributes" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        h("td"),
        columns.map(([name]) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      {},
      GROUPS.map((group) =>
        h(
          "tr",
          {},
          h("th", { scope: "row" }, sentence(group)),
          columns.map(([, values]) => cell(values[group])),
        ),
      ),
    ),
  );
}
