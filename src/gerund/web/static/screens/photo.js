// A photo's page: its scores, its attributes, and why it got its answer.

import { get, send, watch } from "../api.js";
import { fill, h, refill, shortcuts } from "../dom.js";
import { NONE, percent, sentence } from "../format.js";
import { choiceKeys, choices, correct, yours } from "../parts/answers.js";
import { picture } from "../parts/grid.js";
import { toast } from "../parts/toast.js";

const GROUPS = ["motion", "social", "body", "aspect", "duration"];
const VIEWS = { photo: "Photo", attention: "Where it looked", occlusion: "What decided it" };

export function show(body, first, { signal }) {
  let item = first;
  let why = null;
  let view = "photo";
  const image = picture(item, 1600, { alt: item.name });
  const overlay = h("canvas", { hidden: true });
  const views = h("div.views", { role: "group", "aria-label": "View" });
  const about = h("p.muted.small", { role: "status" });
  const answer = h("section.panel.padded.stack");
  const reasons = h("section.panel.padded.stack");

  async function choose(action) {
    toast(`Saved: this photo is “${action ?? NONE}”.`, { undo: await correct(item, action) });
  }

  function drawAnswer() {
    refill(answer,
      h("div.row.spread", {}, h("h2", {}, "What is happening?"), item.corrected && h("span.row.small", {}, yours(),
        h("button.link", { onclick: () => send("DELETE", `items/${item.id}/corrections`) }, "Remove my answer"))),
      item.actions.length ? choices(item, choose) : h("p.muted", {}, "This photo is waiting to be tagged."),
      h("a.button", { href: `#/?like=${item.id}`, "data-key": "like" }, "Find more like this"));
  }

  async function explain(grid) {
    const { attributes, explanation } = await get(`items/${item.id}/explanation`, { grid }, signal);
    why = explanation;
    fill(reasons, h("h2", {}, "Why"), lead(why), attributes && attributeTable(attributes, why), differences(why));
  }

  async function showView(name) {
    view = name;
    const offered = Object.keys(VIEWS).filter((one) => one === "photo" || why?.[one === "occlusion" ? "runner_up" : one]);
    refill(views, offered.map((one) => h("button", { "aria-pressed": String(one === view), "data-key": one, onclick: () => showView(one) }, VIEWS[one])));
    overlay.hidden = true;
    fill(about);
    if (name === "photo") return;
    if (!why[name]) {
      fill(about, "Covering each part of the photo in turn…");
      await explain(4);
      if (view !== name) return;
    }
    await image.decode();
    paint(overlay, image, why[name], name);
    overlay.hidden = false;
    fill(about, name === "attention"
      ? "The bright parts are those that the model attends to most, whatever the actions."
      : `Orange parts favour “${why.winner}”, and blue parts “${why.runner_up}”. Each was tested by covering it.`);
  }

  function start() {
    drawAnswer();
    fill(reasons, h("h2", {}, "Why"), h("progress", { "aria-label": "Explaining" }));
    why = null;
    showView("photo");
    if (!item.actions.length) return;
    explain(0).then(() => showView(view), (error) => fill(reasons, h("h2", {}, "Why"), h("p.muted", {}, error.message)));
  }

  fill(body,
    h("div.stack", {}, h("div.stage", {}, image, overlay), h("div.row", {}, views, about)),
    h("div.stack", {}, answer, reasons));
  start();
  shortcuts(choiceKeys((place) => (place === null ? choose(null) : item.actions[place] && choose(item.actions[place].name))), signal);
  watch("change", async () => {
    const before = item;
    item = await get(`items/${item.id}`, {}, signal);
    if (JSON.stringify(item.actions) !== JSON.stringify(before.actions)) start();
    else if (item.action !== before.action || item.corrected !== before.corrected) drawAnswer();
  }, signal);
}

function lead({ winner, runner_up: runnerUp, log_odds: logOdds }) {
  if (!runnerUp) return null;
  const times = Math.exp(logOdds);
  const ratio = times > 1000 ? "over 1,000" : times.toFixed(times < 10 ? 1 : 0);
  return h("p", {}, `The model finds “${winner}” ${ratio} times as likely as “${runnerUp}”.`);
}

function attributeTable(attributes, { action_attributes: own, winner }) {
  const cell = ({ value }) => h("td", {}, [value].flat().join(", ") || "–");
  const columns = [["This photo", attributes], ...Object.entries(own).sort(([one], [other]) => (other === winner) - (one === winner))];
  return h("table.facts", { "aria-label": "Attributes" },
    h("thead", {}, h("tr", {}, h("td"), columns.map(([name]) => h("th", { scope: "col" }, name)))),
    h("tbody", {}, GROUPS.map((group) =>
      h("tr", {}, h("th", { scope: "row" }, sentence(group)), columns.map(([, values]) => cell(values[group]))))));
}

function differences(why) {
  const clearest = why.contrasts?.find(({ nearer }) => nearer);
  return h("p.muted.small", {},
    clearest && `For “${clearest.group}: ${clearest.value}”, the photo reads ${percent(clearest.photo)}, nearer to “${why[clearest.nearer]}”. `,
    "Attributes are read apart from the answer: they describe it, and do not cause it.");
}

/** Draw a grid of numbers at the photo's own size, so that CSS lays the two out alike. */
function paint(canvas, image, rows, name) {
  const cells = new OffscreenCanvas(rows.length, rows.length);
  // A few patches take most of a transformer's attention, so its scale ends below them.
  const sizes = rows.flat().map(Math.abs).sort((one, other) => other - one);
  const peak = sizes[name === "attention" ? Math.floor(sizes.length / 20) : 0];
  const colour = name === "attention"
    ? (weight) => [0, 0, 0, 230 * (1 - Math.sqrt(weight / peak))]
    : (effect) => [...(effect > 0 ? [255, 128, 0] : [0, 114, 255]), (180 * Math.abs(effect)) / Math.max(peak, 1)];
  cells.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(rows.flat().flatMap(colour)), rows.length), 0, 0);
  [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
  const context = canvas.getContext("2d");
  if (name === "occlusion") {
    context.filter = "grayscale(1)";
    context.drawImage(image, 0, 0);
    context.filter = "none";
  }
  context.imageSmoothingEnabled = name === "attention"; // covered cells keep their edges
  context.drawImage(cells, 0, 0, canvas.width, canvas.height);
}
