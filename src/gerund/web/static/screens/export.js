// The answers, with the user's corrections, in the forms that other tools read.

import { call, get, state } from "../api.js";
import { fill, h, heading } from "../dom.js";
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

export async function show(page, { signal }) {
  const { folder, kinds } = await get("exports", {}, signal);
  fill(
    page,
    heading("Export", [
      "Your corrections win in every export. Each goes to a new place in ",
      h("code", {}, folder),
      ", so nothing is overwritten.",
    ]),
    state.status.jobs.length > 0 &&
      h(
        "p.note",
        {},
        "Gerund is still at work. An export holds the files that are ready when you ask for it.",
      ),
    h(
      "ul.exports",
      {},
      Object.keys(KINDS).map((key) => exportCard(kinds.find(({ name }) => name === key))),
    ),
  );
}

function exportCard({ name, sidecars, needs_video: needsVideo }) {
  const [title, about] = KINDS[name];
  const impossible = needsVideo && !state.status.videos;
  const outcome = h("div.outcome", { role: "status" });
  const button = h(
    "button",
    { "aria-label": `Export: ${title}`, disabled: impossible, onclick },
    "Export",
  );
  const beside = h("input", { type: "checkbox" });
  async function onclick() {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    fill(outcome, h("progress", { "aria-label": "Exporting" }));
    try {
      const { path, items, download } = await call("POST", "exports", {
        kind: name,
        beside: beside.checked,
      });
      fill(
        outcome,
        h(
          "p.note.good",
          {},
          `Exported ${count(items, "file")} to `,
          h("code", {}, path),
          " ",
          download && h("a", { href: download, download: true }, "Download"),
        ),
      );
    } catch (error) {
      fill(outcome, h("p.note.bad", {}, error.message));
    }
    button.ariaDisabled = null;
  }
  return h(
    "li.panel.padded",
    {},
    h(
      "div",
      {},
      h("h2", {}, title),
      h("p.muted.small", {}, about, impossible && ". This collection has no video."),
    ),
    button,
    sidecars &&
      h("label.tick.small", {}, beside, "Put them beside the photos, adding to any sidecars there"),
    outcome,
  );
}
