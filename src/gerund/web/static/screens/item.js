// What a photo's page and a video's page share: the name, and the way back and onward.

import { get, state } from "../api.js";
import { fill, h, icon, shortcuts } from "../dom.js";
import { trail } from "../parts/grid.js";

export async function show(page, context) {
  const item = await get(`items/${context.id}`, {}, context.signal);
  const place = trail.links.indexOf(location.hash);
  const [before, after] = place < 0 ? [] : [trail.links[place - 1], trail.links[place + 1]];
  const step = (href, picture, label) =>
    href && h("a.button.icon", { href, "aria-label": label, title: label }, icon(picture));
  const go = (href) => () => href && location.assign(href);
  const body = h("div.split");
  document.title = `${item.name} · Gerund`;
  fill(
    page,
    h(
      "header.file",
      {},
      h("a.button", { href: trail.from }, icon("back"), "Back"),
      h(
        "div",
        {},
        h("h1", {}, item.name),
        h("p.muted.small", { title: item.path }, folderOf(item)),
      ),
      h("div.row", {}, step(before, "back", "Previous file"), step(after, "next", "Next file")),
    ),
    item.warning && h("p.note", {}, item.warning),
    body,
  );
  shortcuts(
    { arrowleft: go(before), arrowright: go(after), escape: go(trail.from) },
    context.signal,
  );
  const screen = await import(item.kind === "video" ? "./video.js" : "./photo.js");
  await screen.show(body, item, context);
}

/** A file's folder, from the name of the one that is served. */
function folderOf({ path, name }) {
  const above = state.status.paths
    .find((served) => path.startsWith(served))
    ?.replace(/[^/\\]*$/, "");
  return path.slice(above?.length ?? 0, -name.length - 1);
}
