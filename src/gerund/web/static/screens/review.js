// The least certain answers first, accepted or corrected from the keyboard.

import { follow, get, refresh, state } from "../api.js";
import { emptyState, h, render, shortcuts } from "../dom.js";
import { undo, undoLatest } from "../edits.js";
import { NONE, asking, number, span } from "../format.js";
import { choiceKeys, choices, correct } from "../parts/answers.js";
import { itemLink, leaveTrail } from "../parts/grid.js";
import { boxes, picture, pictureAddress } from "../parts/pictures.js";
import { Player } from "../parts/player.js";
import { teaching } from "../parts/teaching.js";
import { boxAt, fetchTracks } from "../parts/tracks.js";

const AHEAD = 20;
const TOO_SOON = 400; // milliseconds in which a key cannot be meant for a question that just came
const keyOf = ({ id, person, group, start }) => JSON.stringify([id, person, group, start]);
const past = []; // outlives a look at another screen

export async function show(page, { signal }) {
  let queue = [];
  let left = 0;
  let said = "";
  let swapped = -Infinity;
  let answers = 0; // counts those that have been confirmed, to tell a reply that predates one
  let undoing = 0;
  let clip = null;
  const skipped = new Set();
  const sending = new Set();

  async function load() {
    const before = answers;
    const limit = Math.min(skipped.size + sending.size + AHEAD, 1000);
    const { items, total } = await get("review", { limit }, signal);
    if (answers !== before) return load();
    const [first] = queue;
    const kept = first && (await stillOpen(first, items));
    if (answers !== before || queue[0] !== first) return load();
    const known = new Set([...skipped, ...sending, kept && keyOf(kept)]);
    queue = [kept, ...items.filter((item) => !known.has(keyOf(item)))].filter(Boolean);
    left = total - sending.size;
    if (first && !kept) swapped = performance.now();
    draw();
  }

  /** The question on show stays as it is, choices and all, for as long as it can be answered. */
  async function stillOpen(shown, items) {
    if (undoing) return shown;
    const names = new Set(state.list.actions.map(({ name }) => name));
    if (!shown.actions.every(({ name }) => names.has(name))) return null;
    const fresh = items.find((item) => keyOf(item) === keyOf(shown) && item.end === shown.end);
    if (fresh) return { ...shown, revision: fresh.revision };
    const file = await get(`items/${shown.id}`, {}, signal).catch(() => null);
    return file?.revision === shown.revision ? shown : null;
  }

  /** Whether the user can have seen the first question. */
  function seen() {
    const image = page.querySelector(".stage img");
    const drawn = clip ? clip.player.ready : image?.complete;
    return drawn && performance.now() - swapped > TOO_SOON;
  }

  async function choose(item, action) {
    if (queue[0] !== item || !seen()) return;
    const step = { item, edit: correct(item, action) };
    past.push(step);
    sending.add(keyOf(item));
    left -= 1;
    advance("Saving…");
    try {
      said = (await step.edit).message;
    } catch (error) {
      past.splice(past.indexOf(step), 1);
      [queue, said, swapped] = [[item, ...queue], "", performance.now()];
      left += 1;
      throw error;
    } finally {
      answers += 1;
      sending.delete(keyOf(item));
      draw();
    }
    await refresh();
  }

  function skip() {
    const [item] = queue;
    if (!item) return;
    skipped.add(keyOf(item));
    past.push({ item });
    advance(`Skipped ${item.name}.`);
    return queue.length < 3 && load();
  }

  function advance(message) {
    [queue, said] = [queue.slice(1), message];
    draw();
    page.querySelector(".reviewing").focus({ preventScroll: true }); // so that Enter accepts again
  }

  async function back() {
    if (!past.length) return undoLatest();
    const { item, edit } = past.pop();
    // At once, so that the next key goes to it. Its undo is sent before that answer can be.
    skipped.delete(keyOf(item));
    queue = [null, item, ...queue.filter((other) => keyOf(other) !== keyOf(item))];
    advance(`Back at ${item.name}.`);
    if (!edit) return;
    undoing += 1;
    await undo(edit).finally(() => ([undoing, answers] = [undoing - 1, answers + 1]));
  }

  function preview(item) {
    if (clip && clip.key !== keyOf(item ?? {})) clip = void clip.player.close();
    if (!item) return null;
    const person = (box) => boxes(box ? [{ ...item, box, actions: [], chosen: true }] : []);
    if (item.kind !== "video")
      return h(
        "div.stage",
        {},
        picture(item, 1280, { alt: `${item.name}, to review` }),
        person(item.box),
      );
    if (!clip) {
      const player = new Player(item, { ...item, loop: true, redraw: () => {}, signal });
      if (!matchMedia("(prefers-reduced-motion)").matches) player.play();
      player.redraw = draw;
      const own = (clip = { key: keyOf(item), player });
      if (item.box) fetchTracks(item.id, signal).then((all) => (own.track = all.get(item.person)));
    }
    return clip.player.view(person(clip.track ? boxAt(clip.track, clip.player.time) : item.box));
  }

  function draw() {
    if (signal.aborted) return;
    const [item, ...next] = queue;
    const button = (selector, label, key, onclick, more) =>
      h(
        selector,
        { onclick, "aria-keyshortcuts": key === "→" ? "ArrowRight" : key, ...more },
        label,
        h("kbd", { "aria-hidden": "true" }, key),
      );
    const undoButton = button("button", "Undo", "U", back);
    const shown = preview(item);
    const question = () =>
      h(
        "div.split",
        {},
        h(
          "figure.stack",
          {},
          shown,
          h(
            "figcaption",
            {},
            h("a", { href: itemLink(item) }, item.name),
            item.kind === "video" && ` · ${span(item)}`,
          ),
        ),
        h(
          "section.panel.padded.stack",
          { "aria-label": "Answer" },
          h(
            "div.row.spread",
            {},
            h("h2", {}, asking(item)),
            h("span.muted.small", {}, `${number(left)} to review`),
          ),
          choices(item, (action) => choose(item, action), keyOf(item)),
          button(
            "button.primary.accept",
            h("span", {}, `Accept “${item.action ?? NONE}”`),
            "Enter",
            () => choose(item, item.action),
            { key: keyOf(item) },
          ),
          h(
            "div.row.even",
            {},
            button("button", "Skip", "→", skip, { "data-repeats": true }),
            undoButton,
          ),
        ),
      );
    render(
      page,
      teaching(() => page.querySelector(".reviewing").focus({ preventScroll: true })),
      h(
        "div.reviewing",
        { tabindex: -1 },
        item ? question() : finished(skipped.size, left, undoButton),
      ),
      h("p.said.muted", { role: "status" }, said),
    );
    for (const ahead of next.slice(0, 3)) fetchAhead(ahead);
  }

  const fetched = new Map(); // A picture that is held here shows with no delay.
  function fetchAhead(item) {
    const src = pictureAddress(item, 1280);
    if (item.kind === "video" || fetched.has(src)) return;
    fetched.set(src, Object.assign(new Image(), { src }));
    if (fetched.size > 10) fetched.delete(fetched.keys().next().value);
  }

  const onShow = () => {
    const [item] = queue;
    return item && { ...item, choose: (action) => choose(item, action) };
  };
  const enter = () => onShow()?.choose(queue[0].action);
  const play = () => clip?.player.toggle();
  leaveTrail([]);
  shortcuts(
    { ...choiceKeys(onShow), enter, arrowright: skip, u: back, undo: back, " ": play },
    signal,
  );
  await follow(signal, load);
}

function finished(skipped, left, undoButton) {
  const { jobs, photos, videos } = state.status;
  if (jobs.length || left > skipped)
    return emptyState(
      "photo",
      "Getting ready",
      "Files appear here as soon as they are tagged.",
      undoButton,
    );
  if (!(photos + videos))
    return emptyState("photo", "Nothing to review", "There are no photos or videos here yet.");
  return emptyState(
    "check",
    "All reviewed",
    skipped
      ? `The ${number(skipped)} that you skipped will be back at your next visit.`
      : "Every file has your own answer.",
    undoButton,
    h("a.button.primary", { href: "#/export" }, "Export"),
  );
}
