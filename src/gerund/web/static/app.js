// Shows the screen that the address names.

import { events, keepPolling, refresh, state } from "./api.js";
import { emptyState, h, render, shortcuts } from "./dom.js";
import { undoLatest } from "./edits.js";
import { showStatus } from "./parts/status.js";
import { toast } from "./parts/toast.js";

const SCREENS = {
  browse: "Browse",
  item: "File",
  actions: "Actions",
  review: "Review",
  tree: "Concepts",
  export: "Export",
  history: "History",
  problems: "Unreadable files",
  reference: "JSON API",
};
const main = document.querySelector("main");
let leaving = new AbortController();

/** Each screen's module exports `show(page, { id, parameters, signal })`; `signal` ends it. */
async function route() {
  const { page, signal } = newPage();
  const address = new URL(location.hash.slice(1) || "/", location.origin);
  const [, first, id] = address.pathname.split("/");
  const name = first || "browse";
  const current = name === "item" ? "#/" : `#/${first}`;
  for (const link of document.querySelectorAll(".sidebar nav a")) {
    link.ariaCurrent = link.getAttribute("href") === current ? "page" : null;
  }
  try {
    if (!Object.hasOwn(SCREENS, name)) throw new Error("There is no screen at this address.");
    document.title = `${SCREENS[name]} · Gerund`;
    const [screen] = await Promise.all([import(`./screens/${name}.js`), state.status ?? refresh()]);
    if (!state.status) throw new Error(state.failure);
    const parameters = Object.fromEntries(address.searchParams);
    if (!signal.aborted) await screen.show(page, { id, parameters, signal });
  } catch (error) {
    if (!signal.aborted) showError(error);
  }
}

function newPage() {
  leaving.abort();
  leaving = new AbortController();
  const page = Object.assign(document.createElement("div"), { className: "page" });
  main.replaceChildren(page);
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  return { page, signal: leaving.signal };
}

function showError(error) {
  render(
    newPage().page,
    h("h1.unseen", {}, "Error"),
    emptyState(
      "alert",
      "This cannot be shown",
      error.message,
      h("button", { onclick: () => location.reload() }, "Try again"),
      h("a.button", { href: "#/" }, "Go to Browse"),
    ),
  );
}

// A failed request anywhere is told to the user, unless they had already moved on from it.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") toast(event.reason.message, { failed: true });
});
// After a first click, another thing may lie under the pointer. So a double click is one click.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button:not([data-repeats])")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
addEventListener("hashchange", route);
document.querySelector("#skip").addEventListener("click", () => main.focus());
history.scrollRestoration = "manual";
shortcuts({ undo: undoLatest, u: undoLatest });
events.addEventListener("status", showStatus);
events.addEventListener("lost", ({ detail }) => showError(detail));
route();
keepPolling();
