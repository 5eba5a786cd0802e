// The sidebar's account of the collection and of the work in the background.

import { send, state } from "../api.js";
import { fill, h, refill } from "../dom.js";
import { count, number } from "../format.js";

let shown = null;

export function showStatus() {
  const { status, failure } = state;
  const problem = failure ?? status.problem ?? "";
  const banner = document.querySelector("#banner");
  if (banner.textContent !== problem) fill(banner, problem);
  if (!status || shown === (shown = JSON.stringify(status))) return;
  refill(
    document.querySelector("#status"),
    status.jobs.map(job),
    h(
      "p.holdings",
      {},
      h("strong", { title: status.paths.join("\n") }, status.title),
      h("span", {}, `${count(status.photos, "photo")}, ${count(status.videos, "video")}`),
    ),
    h(
      "div.links",
      {},
      status.unreadable > 0 &&
        h(
          "a.warning",
          { href: "#/problems", "data-key": "problems" },
          count(status.unreadable, "unreadable file"),
        ),
      h(
        "button.link",
        { "data-key": "scan", onclick: () => send("POST", "scan") },
        "Look for new files",
      ),
      h("a", { href: "#/reference", "data-key": "reference" }, "JSON API"),
    ),
  );
}

const job = ({ stage, done, total }) =>
  h(
    "label.job",
    {},
    h("span", {}, stage),
    h("span.muted", {}, total ? `${number(done)} of ${number(total)}` : done > 0 && number(done)),
    h("progress", total ? { value: done, max: total } : {}),
  );
