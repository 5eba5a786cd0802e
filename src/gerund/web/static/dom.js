// The controls that every screen uses, and keyboard shortcuts.

import { h, once, render } from "./render.js";

export { h, once, render };

export const icon = (name) =>
  h("svg", { "aria-hidden": "true" }, h("use", { href: `/static/icons.svg#${name}` }));

export const iconButton = (name, label, onclick, more = {}) =>
  h(
    "button.icon",
    { type: "button", "aria-label": label, title: label, onclick, ...more },
    icon(name),
  );

export const heading = (title, summary, ...tools) =>
  h(
    "header.heading",
    {},
    h("div", {}, h("h1", {}, title), summary && h("p.muted", {}, summary)),
    h("div.row", {}, tools),
  );

export const emptyState = (picture, title, advice, ...tools) =>
  h(
    "div.empty",
    {},
    icon(picture),
    h("h2", {}, title),
    h("p.muted", {}, advice),
    h("div.row", {}, tools),
  );

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/** A button that asks for a file. */
export function fileButton(selector, label, accept, onfile) {
  function onchange({ target }) {
    const [file] = target.files;
    target.value = ""; // or choosing it again, once mended, would be no change
    return file && onfile(file);
  }
  const onclick = ({ currentTarget }) => currentTarget.nextSibling.click();
  return [
    h(selector, { type: "button", onclick }, label),
    h("input", { type: "file", accept, hidden: true, "aria-label": label, onchange }),
  ];
}

/** A form that gives its named fields to `save`, and is left with Esc. */
export function form(selector, { save, cancel, key }, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    return save(Object.fromEntries(new FormData(event.target)));
  }
  function onkeydown(event) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    cancel();
  }
  return h(selector, { key, onsubmit, onkeydown }, children);
}

export const saveOrCancel = (cancel) =>
  h(
    "div.row",
    {},
    h("button.primary", {}, "Save"),
    h("button", { type: "button", onclick: cancel }, "Cancel"),
  );

/** Ask before something large. Resolves to whether the user agreed. */
export function agreed(question, yes) {
  const dialog = document.querySelector("dialog");
  const button = (selector, label, value) =>
    h(selector, { onclick: () => dialog.close(value) }, label);
  render(
    dialog,
    h("p", { id: "question" }, question),
    h("div.row", {}, button("button", "Cancel", ""), button("button.primary", yes, "yes")),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** Listen for shortcuts, except where the key already means something. Ctrl+Z is "undo". */
export function shortcuts(keys, signal) {
  function listener(event) {
    const typing = "input:not([type=checkbox]), select, textarea, dialog";
    const presses = ["Enter", " "].includes(event.key);
    const busy = presses ? `${typing}, input, a, button, summary` : typing;
    const undo = (event.ctrlKey || event.metaKey) && event.key === "z";
    if (event.target.closest(busy) || event.repeat || event.defaultPrevented) return;
    // AltGr types [ and ] on many keyboards, and reports itself as Ctrl and Alt.
    const held = event.ctrlKey || event.metaKey || event.altKey;
    if (!undo && held && !event.getModifierState("AltGraph")) return;
    const act = keys[undo ? "undo" : event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  }
  // A screen's own keys come before the whole app's.
  (signal ? document : window).addEventListener("keydown", listener, { signal });
}
