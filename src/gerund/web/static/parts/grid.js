// Thumbnails, and the trail through them that a file's page steps along.

import { get, state } from "../api.js";
import { h, icon } from "../dom.js";
import { query, span, whom } from "../format.js";
import { kept } from "../kept.js";
import { actionLabel, yours } from "./answers.js";
import { picture } from "./pictures.js";

export const PAGE = 60;
export const MOST_HITS = 960;

/** The last grid: its address, its links in order, and the request that gives more of them. */
export const trail = kept("trail", { from: "#/", links: [], more: null });

export const itemLink = ({ id, start, end, person, group }) =>
  `#/item/${id}${query({ at: start, until: end, person, group })}`;

export function leaveTrail(items, more = null) {
  trail.value = { from: location.hash || "#/", links: items.map(itemLink), more };
}

export async function extendTrail(signal) {
  const { links, more } = trail.value;
  if (!more) return;
  const most = more.path === "search" ? MOST_HITS : 1000;
  const wanted = Math.min(links.length + PAGE, most);
  const paging = more.path === "items" ? { offset: links.length } : { top: wanted, limit: wanted };
  const answer = await get(more.path, { ...more.asked, ...paging }, signal);
  const longer = [...new Set([...links, ...(answer.items ?? answer).map(itemLink)])];
  trail.value = { ...trail.value, links: longer, more: longer.length > links.length && more };
}

export const grid = (items, attributes = {}) => h("ul.grid", attributes, items.map(card));

const card = (item) =>
  h(
    "li",
    { key: `${item.id} ${item.start}` },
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
      h(
        "span.caption",
        {},
        item.action === undefined
          ? h("span.muted", {}, state.status.jobs.length ? "Tagging…" : "Not tagged")
          : actionLabel(item.action),
        item.corrected && yours(),
      ),
      Object.entries(item.groups ?? {}).map(
        ([group, action]) =>
          group !== item.group && action && h("span.caption", {}, actionLabel(action)),
      ),
      h("span.name", {}, item.person !== undefined && `${whom(item.person)} in `, item.name),
    ),
  );
