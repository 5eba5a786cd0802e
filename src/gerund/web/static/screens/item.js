// What a photo's page and a video's page share: the name, the choice of a person and a group,
// and the way back and onward.

import { follow, get, state } from "../api.js";
import { h, icon, render, shortcuts } from "../dom.js";
import { extendTrail, trail } from "../parts/grid.js";

export async function show(page, { id, parameters, signal }) {
  let body = null;
  let asked = { person: parameters.person ?? null, group: parameters.group };
  let place = 0;

  const file = {
    item: null,
    parameters,
    signal,
    draw,
    /** The person and group on show. If they have gone, those that took their place. */
    get tier() {
      const { tiers } = file.item;
      const own = tiers.filter(({ person }) => String(person) === String(asked.person));
      const tier = own.find(({ group }) => group === asked.group) ?? own[0];
      place = tier ? tiers.indexOf(tier) : Math.min(place, tiers.length - 1);
      return tiers[place];
    },
    pick(wanted) {
      asked = { person: file.tier.person, group: file.tier.group, ...wanted };
      const onTimeline = document.activeElement.matches(".track");
      draw();
      page
        .querySelector(".tier.chosen, .answers [aria-current]")
        ?.scrollIntoView({ block: "nearest" });
      if (onTimeline) page.querySelector(".tier.chosen .track").focus();
    },
    step(by) {
      const { tiers } = file.item;
      const { person, group } = tiers.at((tiers.indexOf(file.tier) + by) % tiers.length) ?? {};
      if (tiers.length) file.pick({ person, group });
    },
  };

  const near = (by) => {
    const { links } = trail.value;
    return links.includes(location.hash) ? links[links.indexOf(location.hash) + by] : null;
  };

  function draw() {
    if (!body || signal.aborted) return;
    const { item } = file;
    const step = (href, picture, label) =>
      href &&
      h("a.button.icon", { key: label, href, "aria-label": label, title: label }, icon(picture));
    render(
      page,
      h(
        "header.file",
        {},
        h("a.button", { href: trail.value.from }, icon("back"), "Back"),
        h(
          "div",
          {},
          h("h1", {}, item.name),
          h("p.muted.small", { title: item.path }, folderOf(item)),
        ),
        h(
          "div.row",
          {},
          step(near(-1), "back", "Previous file"),
          step(near(1), "next", "Next file"),
        ),
      ),
      item.warning && h("p.note", {}, item.warning),
      body.view(),
    );
  }

  const further = near(0) && !near(1) && extendTrail(signal).then(draw);
  await follow(signal, async () => {
    const item = (file.item = await get(`items/${id}`, {}, signal));
    document.title = `${item.name} · Gerund`;
    body ??= (await import(item.kind === "video" ? "./video.js" : "./photo.js")).open(file);
    await body.update();
    draw();
  });
  const go = (by) => async () => (await further, near(by) && location.assign(near(by)));
  const back = () => location.assign(trail.value.from);
  const tiers = file.item.tiers.length > 1 || state.status.people;
  shortcuts(
    {
      arrowleft: go(-1),
      arrowright: go(1),
      ...(tiers && { arrowup: () => file.step(-1), arrowdown: () => file.step(1) }),
      ...body.keys,
      escape: () => body.escape?.() || back(),
    },
    signal,
  );
}

/** A file's folder, from the name of the one that is served. */
function folderOf({ path, name }) {
  const above = state.status.paths
    .find((served) => path.startsWith(served))
    ?.replace(/[^/\\]*$/, "");
  return path.slice(above?.length ?? 0, -name.length - 1);
}
