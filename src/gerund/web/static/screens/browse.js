// Search as you type, over the grid, with filters.

import { get, state, watch } from "../api.js";
import { emptyState, field, fill, h, icon, shortcuts } from "../dom.js";
import { NONE, count, number, query, sentence } from "../format.js";
import { Grid } from "../parts/grid.js";

const PAGE = 60;
const MOST_HITS = 960;
const FILTERS = ["action", "none", "corrected", "attribute", "folder", "kind"];
let lastVisit = {};

export async function show(page, { parameters, signal }) {
  const asked = { ...parameters };
  const returning = lastVisit.address === query(asked) ? lastVisit : {};
  let items = [];
  let total = 0;
  let request = new AbortController();
  let loading = false;
  let stale = false;

  const grid = new Grid();
  const summary = h("p.summary.muted", { role: "status" });
  const notice = h("div");
  const more = h(
    "button.more",
    { hidden: true, onclick: () => loading || load(items.length + PAGE, items) },
    "Show more",
  );
  const searching = () => Boolean(asked.q?.trim() || asked.like);

  /** Fetch until `wanted` items are at hand, keeping those in `kept`. */
  async function load(wanted, kept = []) {
    request.abort();
    const mine = (request = new AbortController());
    [loading, stale] = [true, false];
    grid.element.ariaBusy = "true";
    try {
      if (searching()) {
        items = await get("search", { ...asked, top: Math.min(wanted, MOST_HITS) }, mine.signal);
        total = items.length === wanted && wanted < MOST_HITS ? Infinity : items.length;
      } else {
        const found = [...kept];
        do {
          const limit = Math.min(wanted - found.length, MOST_HITS);
          const answer = await get("items", { ...asked, offset: found.length, limit }, mine.signal);
          found.push(...answer.items);
          total = answer.total;
        } while (found.length < Math.min(wanted, total));
        items = found;
      }
      draw();
    } finally {
      if (request === mine) [loading, grid.element.ariaBusy] = [false, "false"];
    }
    if (stale) reload();
  }
  const reload = () => (loading ? (stale = true) : load(Math.max(items.length, PAGE)));

  function draw() {
    grid.show(items);
    more.hidden = items.length >= total;
    const text = !items.length
      ? ""
      : searching()
        ? `The ${count(items.length, "closest result")}, best first`
        : count(total, "file");
    if (summary.textContent !== text) fill(summary, text);
    fill(
      notice,
      items.length
        ? items[0].warning && h("p.note", {}, items[0].warning)
        : nothing(asked, searching()),
    );
    // Observing afresh asks again, for a window so tall that the button is still in view.
    nearEnd.disconnect();
    nearEnd.observe(more);
  }

  function ask(changes) {
    Object.assign(asked, changes);
    history.replaceState(null, "", `#/${query(asked)}`);
    scrollTo(0, 0);
    return load(PAGE);
  }

  let typing;
  const typed = (name) => (event) => {
    clearTimeout(typing);
    asked[name] = event.target.value;
    typing = setTimeout(ask, 180);
  };
  const box = h("input", {
    type: "search",
    value: asked.q,
    maxlength: 500,
    "aria-label": "Search",
    oninput: typed("q"),
    placeholder: "Describe what someone is doing…",
  });
  const filters = filterMenus(asked, ask);
  const nearEnd = new IntersectionObserver(([end]) => end.isIntersecting && more.click(), {
    rootMargin: "600px",
  });

  fill(
    page,
    h("h1.unseen", {}, "Browse"),
    h(
      "search.toolbar",
      {},
      h("div.searchbox", {}, icon("search"), box),
      h(
        "div.filters",
        {},
        filters.fields,
        field(
          "But not",
          h("input", {
            value: asked.without,
            maxlength: 500,
            placeholder: "Words to avoid",
            oninput: typed("without"),
          }),
        ),
      ),
    ),
    h(
      "div.row.spread",
      {},
      summary,
      asked.like && h("a.chip", { href: "#/" }, "Like the photo that you chose", icon("close")),
    ),
    notice,
    grid.element,
    more,
  );

  shortcuts({ "/": () => box.focus() }, signal);
  watch("change", () => (filters.update(), reload()), signal);
  watch("status", () => items.length || loading || draw(), signal);
  signal.addEventListener("abort", () => {
    lastVisit = { address: query(asked), shown: items.length, top: scrollY };
    stale = false;
    clearTimeout(typing);
    request.abort();
    nearEnd.disconnect();
  });
  await load(Math.max(returning.shown ?? 0, PAGE));
  scrollTo(0, returning.top ?? 0);
  await filters.update();
}

function nothing(asked, searching) {
  const filtered = FILTERS.some((name) => asked[name]);
  const { photos, videos, jobs } = state.status;
  if (photos + videos === 0) {
    return jobs.length
      ? emptyState(
          "photo",
          "Reading your files",
          "Photos and videos appear here as soon as they are ready.",
        )
      : emptyState("photo", "No photos or videos yet", [
          "Start Gerund with the folder that holds them: ",
          h("code", {}, "gerund serve ~/Pictures"),
        ]);
  }
  const advice = searching ? "Try other words, such as “a child on a swing”" : "Try another filter";
  return emptyState(
    "search",
    "Nothing matches",
    `${advice}${jobs.length ? ", or wait: Gerund is still at work" : ""}.`,
    filtered && h("a.button", { href: `#/${query({ q: asked.q })}` }, "Clear the filters"),
  );
}

function filterMenus(asked, ask) {
  // An option's value is the JSON of the parameters that it sets, so any name is a safe value.
  const option = (label, sets) =>
    h(
      "option",
      {
        value: JSON.stringify(sets),
        selected: Object.entries(sets).every(([name, value]) => asked[name] === value),
      },
      label,
    );
  const menu = (unset) =>
    h("select", { onchange: (event) => ask({ ...unset, ...JSON.parse(event.target.value) }) });
  const [action, attribute, folder, kind] = [
    { action: "", none: "", corrected: "" },
    { attribute: "" },
    { folder: "" },
    { kind: "" },
  ].map(menu);
  const offer = (select, ...options) =>
    (document.activeElement !== select || select.length < 2) &&
    fill(select, h("option", { value: "{}" }, "Any"), options);
  offer(kind, option("Photos", { kind: "photo" }), option("Videos", { kind: "video" }));
  [action, attribute, folder].forEach((select) => offer(select));

  async function update() {
    const { actions, none, built_in: builtIn } = state.list;
    const listed = actions.filter((one) => !builtIn || one.count || one.name === asked.action);
    if (builtIn) listed.sort((one, other) => other.count - one.count);
    offer(
      action,
      listed.map((one) => option(`${one.name} (${number(one.count)})`, { action: one.name })),
      option(`${NONE} (${number(none)})`, { none: "true" }),
      option("Answered by me", { corrected: "true" }),
    );
    const { folders, attributes } = await get("filters");
    offer(
      attribute,
      attributes.map((one) => option(sentence(one.label), { attribute: one.value })),
    );
    offer(
      folder,
      folders.map((one) => option(one.label, { folder: one.value })),
    );
  }
  return {
    update,
    fields: [
      field("Action", action),
      field("Attribute", attribute),
      field("Folder", folder),
      field("Kind", kind),
    ],
  };
}
