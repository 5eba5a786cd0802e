// Thumbnails that load a page at a time.

import { state } from "../api.js";
import { h, icon } from "../dom.js";
import { query, span } from "../format.js";
import { actionLabel, yours } from "./answers.js";

/** The links of the last grid, in order, which a file's page steps through. */
export const trail = { links: [], from: "#/" };

export const itemLink = ({ id, start }) => `#/item/${id}${query({ at: start })}`;

export function picture(item, size, attributes = {}) {
  const at = item.start === undefined ? null : (item.start + item.end) / 2;
  const image = h("img", {
    alt: "",
    decoding: "async",
    ...attributes,
    src: `/api/items/${item.id}/picture${query({ size, at, version: item.version })}`,
    onerror: () => image.replaceWith(h("span.missing", {}, icon("alert"), "File not available")),
  });
  return image;
}

export class Grid {
  element = h("ul.grid");
  #cards = new Map();

  /** Show these items. Cards that stay are kept, so nothing flickers or loses the focus. */
  show(items) {
    const wanted = new Map(
      items.map((item) => {
        const key = JSON.stringify([item.id, item.version, item.start]);
        return [key, caption(this.#cards.get(key) ?? card(item), item)];
      }),
    );
    for (const [key, old] of this.#cards) {
      if (wanted.has(key)) continue;
      old.querySelector("img")?.removeAttribute("src"); // frees its place in the download queue
      old.remove();
    }
    let place = this.element.firstChild;
    for (const next of wanted.values()) {
      if (next === place) place = place.nextSibling;
      else this.element.insertBefore(next, place);
    }
    this.#cards = wanted;
    Object.assign(trail, { links: items.map(itemLink), from: location.hash || "#/" });
  }
}

const card = (item) =>
  h(
    "li",
    {},
    h(
      "a.card",
      { href: itemLink(item), title: item.path },
      h(
        "span.frame",
        {},
        picture(item, 320, { loading: "lazy", fetchpriority: "low" }),
        item.kind === "video" &&
          h("span.badge", {}, icon("play"), item.start === undefined ? "Video" : span(item)),
      ),
      h("span.caption"),
      h("span.name", {}, item.name),
    ),
  );

function caption(card, item) {
  const pending = item.action === undefined;
  const label = pending
    ? h("span.muted", {}, state.status.jobs.length ? "Tagging…" : "Not tagged")
    : actionLabel(item.action);
  card.querySelector(".caption").replaceChildren(label, item.corrected ? yours() : "");
  return card;
}
