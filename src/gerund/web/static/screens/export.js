// The answers, with the user's corrections, in the forms that other tools read.

import { follow, get, request, state } from "../api.js";
import { h, heading, render } from "../dom.js";
import { count } from "../format.js";

const KINDS = {
  csv: ["Spreadsheet (CSV)", "A row for each photo and each stretch of video"],
  parquet: ["Parquet table", "The same rows, for pandas, R or DuckDB"],
  folders: ["Folders of links", "A folder for each action, which takes no space"],
  copies: ["Folders of copies", "A folder for each action, to hand on"],
  xmp: ["digiKam keywords", "XMP sidecars, which darktable reads too"],
  lightroom: ["Lightroom keywords", "XMP sidecars, named as Adobe’s programs name them"],
  vtt: ["Subtitles (WebVTT)", "Each video’s timeline, to show in any player"],
  elan: ["ELAN annotations", "Each video’s timeline, as a tier to code further"],
  boris: ["BORIS events", "Each video’s timeline, as a spreadsheet that BORIS imports"],
  timeline: ["Timeline pictures", "Each video’s timeline, under a strip of its frames"],
  drawn: ["Drawn copies", "Photos and videos with their answers drawn on them"],
  budget: ["Time budget", "How long each action takes, and its share"],
  fiftyone: ["FiftyOne dataset", "The files with their labels and scores"],
  coco: ["COCO dataset", "Each person’s box and action, with the pictures"],
  yolo: ["YOLO dataset", "The same, ready to train a detector"],
  cvat: ["CVAT annotations", "Boxes and tracks, to label further"],
};

const outcomes = new Map(); // outlive a look at another screen, as an export may take long
let draw = () => {};

export async function show(page, { signal }) {
  const { folder, kinds } = await get("exports", {}, signal);
  const order = Object.keys(KINDS);
  kinds.sort((one, other) => order.indexOf(one.name) - order.indexOf(other.name));
  draw = () =>
    render(
      page,
      heading("Export", [
        "Your answers win in every export. Each goes to a new place in ",
        h("code", {}, folder),
        ", so nothing is overwritten.",
      ]),
      state.status.jobs.some(({ stage }) => stage !== "Exporting") &&
        ![...outcomes.values()].some(({ running }) => running) &&
        h(
          "p.note",
          {},
          "Gerund is still at work. An export holds the files that are ready when you ask for it.",
        ),
      h("ul.exports", {}, kinds.map(card)),
    );
  await follow(signal, draw);
}

async function run(kind, beside) {
  if (outcomes.get(kind)?.running) return;
  draw(outcomes.set(kind, { running: true }));
  const sent = request("POST", "exports", { body: { kind, beside } });
  draw(
    outcomes.set(
      kind,
      await sent.then(
        ({ answer }) => answer,
        (error) => ({ error }),
      ),
    ),
  );
}

function card({ name, sidecars, needs_video: needsVideo, needs_people: needsPeople }) {
  const [title, about] = KINDS[name];
  const impossible =
    (needsVideo && !state.status.videos && "This collection has no video.") ||
    (needsPeople && !state.status.people && "Start Gerund with --people or --boxes for this.");
  const outcome = outcomes.get(name);
  const onclick = ({ target }) => run(name, target.closest("li").querySelector("input")?.checked);
  return h(
    "li.panel.padded",
    { key: name },
    h("div", {}, h("h2", {}, title), h("p.muted.small", {}, `${about}. `, impossible)),
    h(
      "button",
      {
        "aria-label": `Export: ${title}`,
        disabled: Boolean(impossible),
        "aria-disabled": outcome?.running && "true",
        onclick,
      },
      "Export",
    ),
    sidecars &&
      h(
        "label.tick.small",
        {},
        h("input", { type: "checkbox" }),
        "Put them beside the photos, adding to any sidecars there",
      ),
    h("div.outcome", { role: "status" }, outcome && told(outcome)),
  );
}

function told({ running, error, path, items, download, left_out: named, left_out_count: missing }) {
  if (running) return h("progress", { "aria-label": "Exporting" });
  if (error) return h("p.note.bad", {}, error.message);
  return [
    h(
      "p.note.good",
      {},
      `Exported ${count(items, "file")} to `,
      h("code", {}, path),
      " ",
      download && h("a", { href: download, download: true }, "Download"),
    ),
    missing > 0 &&
      h(
        "details.note",
        { open: missing <= 3 },
        h("summary", {}, `${count(missing, "file")} could not be exported`),
        named.map((one) => h("p", {}, h("code", {}, one.path), `: ${one.error}`)),
      ),
  ];
}
