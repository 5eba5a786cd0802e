// The sidebar's account of the collection and of the work in the background.

import { refresh, request, state } from "../api.js";
import { h, render } from "../dom.js";
import { count, number } from "../format.js";

export function showStatus() {
  const { status, failure } = state;
  render(document.querySelector("#banner"), failure ?? status.problem);
  if (!status) return;
  const ways = [status.people && "each person", status.best && "the best model"].filter(Boolean);
  render(
    document.querySelector("#status"),
    status.jobs.map(job),
    h(
      "p.holdings",
      {},
      h("strong", { title: status.paths.join("\n") }, status.title),
      h("span", {}, `${count(status.photos, "photo")}, ${count(status.videos, "video")}`),
      ways.length > 0 && h("span.ways", {}, `With ${ways.join(" and ")}`),
    ),
    h(
      "div.links",
      {},
      status.unreadable > 0 &&
        h("a.warning", { href: "#/problems" }, count(status.unreadable, "unreadable file")),
      h("button.link", { onclick: scan }, "Look for new files"),
      h("a", { href: "#/reference" }, "JSON API"),
    ),
  );
}

const scan = () => request("POST", "scan").then(refresh);

const job = ({ stage, done, total }) =>
  h(
    "label.job",
    {},
    h("span", {}, stage),
    h("span.muted", {}, total ? `${number(done)} of ${number(total)}` : done > 0 && number(done)),
    h("progress", total ? { key: "counted", max: total, value: done } : {}),
  );
