// A short message at the foot of the window.

import { fill, h, iconButton } from "../dom.js";

const holder = document.querySelector("#toast");
let timer;

// A failure stays until it is read, which the user has done once they move on.
addEventListener("hashchange", () => holder.querySelector(".failed")?.remove());

export function toast(message, { failed = false, undo = null } = {}) {
  const close = () => fill(holder);
  clearTimeout(timer);
  if (!failed) timer = setTimeout(close, undo ? 12000 : 7000);
  fill(
    holder,
    h(
      failed ? "div.toast.failed" : "div.toast",
      {},
      h("span", {}, message),
      undo && h("button.plain", { onclick: () => (close(), undo()) }, "Undo"),
      iconButton("close", "Dismiss", close),
    ),
  );
}
