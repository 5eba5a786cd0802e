// Screens describe the page, and `render` changes only what differs. So the focus, typed text,
// scrolling and loaded pictures outlast every redraw. Strings only ever become text nodes.

const SVG = "http://www.w3.org/2000/svg";
const FOCUSABLE = "a[href], button:enabled, input:not([hidden]), select, textarea, [tabindex='0']";
const drawn = new WeakMap();

/** Describe an element by "tag.class.class". `key` says which thing of several it stands for. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return {
    selector,
    tag,
    attributes: { class: classes.join(" ") || null, ...attributes },
    children,
  };
}

/** `describe`, which runs once for each object. Drawing the same description again costs nothing. */
export function once(describe) {
  const made = new WeakMap();
  return (thing) => (made.has(thing) ? made : made.set(thing, describe(thing))).get(thing);
}

/** Make an element's children match. They may be descriptions, strings, elements or nothing. */
export function render(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  const order = focused ? [...parent.querySelectorAll(FOCUSABLE)] : [];
  arrange(parent, children);
  if (focused && document.activeElement === document.body) {
    // It was moved, or else it is gone and its nearest neighbour takes over.
    const place = Math.max(order.indexOf(focused), 0);
    const near = [focused, ...order.slice(place), ...order.slice(0, place).reverse()];
    // Not a text box, which would swallow the next shortcut.
    const takes = (one) => one === focused || !one.matches("input, textarea");
    near.find((one) => one.isConnected && takes(one))?.focus({ preventScroll: true });
  }
  return parent;
}

function arrange(parent, children) {
  const old = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.name, node]));
  const counts = new Map();
  const nodes = children
    .flat(Infinity)
    .filter(Boolean)
    .map((child) => {
      if (child instanceof Node) return child;
      const kind = `${child.selector} ${child.attributes?.key}`;
      const name = `${kind} ${counts.set(kind, (counts.get(kind) ?? 0) + 1).get(kind)}`;
      return update(old.get(name) ?? create(child), child, name);
    });
  const kept = new Set(nodes);
  for (const node of [...parent.childNodes].filter((one) => !kept.has(one))) {
    node.remove();
    // This frees their places in the download queue.
    node.querySelectorAll?.("img[loading]").forEach((image) => image.removeAttribute("src"));
  }
  let place = parent.firstChild;
  for (const node of nodes) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

function create({ tag }) {
  if (!tag) return document.createTextNode("");
  return ["svg", "use"].includes(tag)
    ? document.createElementNS(SVG, tag)
    : document.createElement(tag);
}

function update(node, child, name) {
  if (drawn.get(node)?.child === child) return node;
  const before = drawn.get(node)?.child.attributes ?? {};
  drawn.set(node, { name, child });
  if (!child.tag) {
    if (node.data !== String(child)) node.data = child;
    return node;
  }
  const { value, key, ...others } = { ...before, ...child.attributes };
  for (const attribute of Object.keys(others)) {
    const wanted = child.attributes[attribute];
    if (attribute.startsWith("on")) node.addEventListener(attribute.slice(2), dispatch);
    else if (wanted !== before[attribute]) set(node, attribute, wanted);
  }
  arrange(node, child.children);
  if (!("value" in child.attributes)) return node;
  const typing = node === document.activeElement && node.value !== String(before.value ?? "");
  if (child.tag === "select" || (value !== before.value && !typing)) node.value = value ?? "";
  return node;
}

function set(element, name, value) {
  const absent = value === null || value === undefined || value === false;
  if (name.startsWith("--")) element.style.setProperty(name, absent ? "" : value);
  else if (absent) element.removeAttribute(name);
  else element.setAttribute(name, value === true ? "" : value);
}

/** To the listener of the latest drawing, which acts on what is on show. */
function dispatch(event) {
  drawn.get(event.currentTarget).child.attributes[`on${event.type}`]?.(event);
}
