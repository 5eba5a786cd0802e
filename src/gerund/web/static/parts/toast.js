// A short message at the foot of the window.

import { h, iconButton, render } from "../dom.js";

const holder = document.querySelector("#toast");
let timer;
let failure = null;
let latest = null;

export const clearFailure = () => draw((failure = null));

// A failure stays until it is read, which the user has done once they move on.
addEventListener("hashchange", clearFailure);

/** `offer` names a button, which calls `act`. No later success hides a failure. */
export function toast(message, options) {
  const one = { message, ...options };
  if (one.failed) [failure, latest] = [one, null];
  else latest = one;
  clearTimeout(timer);
  timer = setTimeout(() => draw((latest = null)), one.offer ? 12000 : 7000);
  draw();
}

function draw() {
  const shown = (one, close) =>
    one &&
    h(
      one.failed ? "div.toast.failed" : "div.toast",
      { key: one.message },
      h("span", {}, one.message),
      one.offer && h("button.plain", { onclick: () => (close(), one.act()) }, one.offer),
      iconButton("close", "Dismiss", close),
    );
  render(
    holder,
    shown(failure, clearFailure),
    shown(latest, () => draw((latest = null))),
  );
}
