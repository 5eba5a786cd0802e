// Building the page. Strings only ever become text nodes, so no name can become markup.

/** Make an element from "tag.class.class", its attributes and listeners, and its children. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replace an element's children, leaving out the ones that a condition turned off. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Like `fill`, but the focus stays on the element with the same `data-key`. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, ...children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `/static/icons.svg#${name}`);
  svg.append(use);
  return svg;
}

export const iconButton = (name, label, onclick) =>
  h(
    "button.icon",
    { type: "button", "aria-label": label, title: label, "data-key": label, onclick },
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
  const input = h("input", { type: "file", accept, hidden: true, "aria-label": label });
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // or choosing it again, once mended, would be no change
    return file && onfile(file);
  });
  return [h(selector, { type: "button", onclick: () => input.click() }, label), input];
}

/** Listen for shortcuts, except where the key already means something. */
export function shortcuts(keys, signal) {
  document.addEventListener(
    "keydown",
    (event) => {
      const busy =
        event.key === "Enter"
          ? "input, select, textarea, a, button, summary"
          : "input, select, textarea, video";
      const undo = (event.ctrlKey || event.metaKey) && event.key === "z";
      if (event.target.closest(busy) || event.repeat || event.defaultPrevented) return;
      if (!undo && (event.ctrlKey || event.metaKey || event.altKey)) return;
      const act = keys[undo ? "u" : event.key.toLowerCase()];
      if (!act) return;
      event.preventDefault();
      act();
    },
    { signal },
  );
}
