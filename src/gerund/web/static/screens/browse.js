// Search as you type, over the grid, with filters.

import { Silence, follow, get, state } from "../api.js";
import { emptyState, field, h, icon, render, shortcuts } from "../dom.js";
import { count, query } from "../format.js";
import { kept } from "../kept.js";
import { FILTERS, filterMenus } from "../parts/filters.js";
import { MOST_HITS, PAGE, grid, leaveTrail } from "../parts/grid.js";

const lastVisit = kept("browse", {});

export async function show(page, { parameters, signal }) {
  const asked = { ...parameters };
  const returning = lastVisit.value.address === query(asked) ? lastVisit.value : {};
  let found = { items: [], total: 0 };
  let wanted = Math.max(returning.shown ?? 0, PAGE);
  let menus = { folders: [], attributes: [] };
  let request = null;
  let typing;

  /** Fetch until `wanted` items are at hand, going on from those in `kept`. */
  async function load(kept = []) {
    request?.abort();
    const mine = (request = new AbortController());
    const searching = Boolean(asked.q?.trim() || asked.like);
    try {
      found = {
        searching,
        ...(await (searching ? search : list)({ ...asked }, wanted, kept, mine.signal)),
      };
    } catch (error) {
      if (mine.signal.aborted) return;
      if (error instanceof Silence) throw error;
      found = { items: [], total: 0, error };
    } finally {
      if (request === mine) request = null;
    }
    const more = found.items.length < found.total;
    leaveTrail(found.items, more && { path: searching ? "search" : "items", asked });
    draw();
    // Observing afresh asks again, for a window so tall that the button is still in view.
    nearEnd.disconnect();
    nearEnd.observe(page.querySelector(".more"));
  }

  function ask(changes) {
    Object.assign(asked, changes);
    history.replaceState(null, "", `#/${query(asked)}`);
    scrollTo(0, 0);
    wanted = PAGE;
    return load();
  }

  const typed = (name) => (event) => {
    clearTimeout(typing);
    asked[name] = event.target.value;
    if (name === "q") delete asked.like; // words take the photo's place
    typing = setTimeout(ask, 180);
  };
  const showMore = () => request || ((wanted = found.items.length + PAGE), load(found.items));
  const nearEnd = new IntersectionObserver(([end]) => end.isIntersecting && showMore(), {
    rootMargin: "600px",
  });

  function draw() {
    const { items, total, searching, error } = found;
    const text = (name, more) =>
      h("input", { value: asked[name], maxlength: 500, oninput: typed(name), ...more });
    const summary = searching
      ? `The ${count(items.length, "closest result")}, best first`
      : count(total, "file");
    const idle =
      !searching &&
      asked.without?.trim() &&
      "“But not” narrows a search. Type what to look for too.";
    const note = error?.message ?? (idle || items[0]?.warning);
    render(
      page,
      h("h1.unseen", {}, "Browse"),
      h(
        "search.toolbar",
        {},
        h(
          "div.searchbox",
          {},
          icon("search"),
          text("q", {
            type: "search",
            "aria-label": "Search",
            placeholder: "Describe what someone is doing…",
          }),
        ),
        h(
          "div.filters",
          {},
          filterMenus(asked, menus, ask),
          field("But not", text("without", { placeholder: "Words to avoid" })),
        ),
      ),
      h(
        "div.row.spread",
        {},
        h("p.summary.muted", { role: "status" }, items.length > 0 && summary),
        asked.like &&
          !asked.q?.trim() &&
          h("a.chip", { href: "#/" }, "Like the photo that you chose", icon("close")),
      ),
      note && h("p.note", { role: "status" }, note),
      !items.length && !error && searching !== undefined && nothing(asked, searching),
      grid(items),
      h("button.more", { hidden: items.length >= total, onclick: showMore }, "Show more"),
    );
  }

  shortcuts({ "/": () => page.querySelector("[type=search]").focus() }, signal);
  signal.addEventListener("abort", () => {
    lastVisit.value = { address: query(asked), shown: found.items.length, top: scrollY };
    clearTimeout(typing);
    request?.abort();
    nearEnd.disconnect();
  });
  draw();
  await follow(signal, async () => {
    [menus] = await Promise.all([get("filters", {}, signal), load()]);
    draw();
  });
  if (returning.top) scrollTo(0, returning.top);
}

async function search(asked, wanted, kept, signal) {
  const items = await get("search", { ...asked, top: Math.min(wanted, MOST_HITS) }, signal);
  const more = items.length > wanted - PAGE / 2 && wanted < MOST_HITS;
  return { items, total: more ? Infinity : items.length };
}

async function list(asked, wanted, kept, signal) {
  const items = [...kept];
  for (;;) {
    const limit = Math.min(wanted - items.length, MOST_HITS);
    const { total, items: more } = await get(
      "items",
      { ...asked, offset: items.length, limit },
      signal,
    );
    items.push(...more);
    if (items.length >= Math.min(wanted, total) || !more.length) return { items, total };
  }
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
