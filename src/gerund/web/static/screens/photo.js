// A photo's page: its scores, its attributes, and why it got its answer.

import { get, send, state, watch } from "../api.js";
import { fill, h, refill, shortcuts } from "../dom.js";
import { NONE, sentence } from "../format.js";
import { choiceKeys, choices, correct, yours } from "../parts/answers.js";
import { picture } from "../parts/grid.js";
import { toast } from "../parts/toast.js";

const GROUPS = ["motion", "social", "body", "duration"];
const ASIDE = "Attributes are read apart from the answer: they describe it, and do not cause it.";
const VIEWS = { photo: "Photo", occlusion: "What decided it", attention: "Where it looked" };

export function show(body, first, { signal }) {
  let item = first;
  let why = null;
  let maps = {};
  let view = "photo";
  const image = h("div", {}, picture(item, 1600, { alt: item.name }));
  const stage = h("div.stage");
  const views = h("div.views", { role: "group", "aria-label": "View" });
  const about = h("p.muted.small", { role: "status" });
  const answer = h("section.panel.padded.stack");
  const reasons = h("section.panel.padded.stack");

  async function choose(action) {
    toast(`Saved: this photo is “${action ?? NONE}”.`, { undo: await correct(item, action) });
  }

  function drawAnswer() {
    refill(
      answer,
      h(
        "div.row.spread",
        {},
        h("h2", {}, "What is happening?"),
        item.corrected &&
          h(
            "span.row.small",
            {},
            yours(),
            h(
              "button.link",
              { onclick: () => send("DELETE", `items/${item.id}/corrections`) },
              "Remove my answer",
            ),
          ),
      ),
      item.actions.length
        ? choices(item, choose)
        : h("p.muted", {}, "This photo is waiting to be tagged."),
      h("a.button", { href: `#/?like=${item.id}`, "data-key": "like" }, "Find more like this"),
    );
  }

  async function showView(name) {
    view = name;
    const offered = Object.keys(VIEWS).filter(
      (one) => one === "photo" || why?.[one === "occlusion" ? "runner_up" : one],
    );
    refill(
      views,
      offered.map((one) =>
        h(
          "button",
          { "aria-pressed": String(one === view), "data-key": one, onclick: () => showView(one) },
          VIEWS[one],
        ),
      ),
    );
    fill(stage, image);
    fill(about, name !== "photo" && "Working it out…");
    if (name === "photo") return;
    const map = (maps[name] ??= h("img", {
      alt: VIEWS[name],
      src: `/api/items/${item.id}/map?kind=${name}&revision=${state.status.revision}`,
    }));
    const drawn = await map.decode().then(
      () => true,
      () => false,
    );
    if (view !== name) return;
    if (!drawn) return fill(about, "This picture could not be made.");
    fill(stage, map);
    fill(
      about,
      name === "attention"
        ? "The bright parts are those that the model attends to most, whatever the actions."
        : `Orange parts favour “${why.winner}”, and blue parts “${why.runner_up}”. Each was tested by covering it.`,
    );
  }

  async function start() {
    [why, maps] = [null, {}];
    drawAnswer();
    showView("photo");
    fill(reasons, h("h2", {}, "Why"), h("progress", { "aria-label": "Explaining" }));
    if (!item.actions.length) return;
    try {
      const { attributes, explanation } = await get(`items/${item.id}/explanation`, {}, signal);
      why = explanation;
      fill(
        reasons,
        h("h2", {}, "Why"),
        lead(why),
        attributes && [attributeTable(attributes, why), h("p.muted.small", {}, ASIDE)],
      );
      showView(view);
    } catch (error) {
      fill(reasons, h("h2", {}, "Why"), h("p.muted", {}, error.message));
    }
  }

  fill(
    body,
    h("div.stack", {}, stage, h("div.row", {}, views, about)),
    h("div.stack", {}, answer, reasons),
  );
  start();
  shortcuts(
    choiceKeys((place) =>
      place === null ? choose(null) : item.actions[place] && choose(item.actions[place].name),
    ),
    signal,
  );
  watch(
    "change",
    async () => {
      const before = item;
      item = await get(`items/${item.id}`, {}, signal);
      if (JSON.stringify(item.actions) !== JSON.stringify(before.actions)) start();
      else if (item.action !== before.action || item.corrected !== before.corrected) drawAnswer();
    },
    signal,
  );
}

function lead({ winner, runner_up: runnerUp, log_odds: logOdds }) {
  if (!runnerUp) return null;
  const times = Math.exp(logOdds);
  const ratio = times > 1000 ? "over 1,000" : times.toFixed(times < 10 ? 1 : 0);
  return h("p", {}, `The model finds “${winner}” ${ratio} times as likely as “${runnerUp}”.`);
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
