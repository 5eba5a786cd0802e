// The least certain answers first, accepted or corrected from the keyboard.

import { get, send, state, watch } from "../api.js";
import { emptyState, fill, h, heading, refill, shortcuts } from "../dom.js";
import { NONE, count, number, percent, span } from "../format.js";
import { choiceKeys, choices, correct } from "../parts/answers.js";
import { itemLink, picture } from "../parts/grid.js";
import { toast } from "../parts/toast.js";

const keyOf = ({ id, start }) => `${id} ${start}`;
const past = []; // outlives a look at another screen, and so does undo

export async function show(page, { signal }) {
  let queue = [];
  let left = 0;
  let turn = Promise.resolve();
  const skipped = new Set();
  const top = h("div");
  const body = h("div", { tabindex: -1 });
  const said = h("p.said.muted", { role: "status" });

  /** Run a step after those before it, so that quick keys keep their order. */
  const inTurn =
    (step) =>
    (...values) =>
      (turn = turn.catch(() => {}).then(() => step(...values)));

  async function fetchQueue() {
    const answer = await get("review", { limit: Math.min(skipped.size + 20, 1000) }, signal);
    const onScreen = queue.slice(0, 1);
    const known = new Set([...skipped, ...onScreen.map(keyOf)]);
    queue = [...onScreen, ...answer.items.filter((item) => !known.has(keyOf(item)))];
    left = answer.total;
  }

  async function advance(message, undo) {
    past.push({ item: queue.shift(), undo });
    fill(said, message);
    if (queue.length < 3) await fetchQueue();
    draw();
  }

  const choose = inTurn(async (pick) => {
    const [item] = queue;
    const action = item && pick(item);
    if (action === undefined) return;
    const undo = await correct(item, action);
    left -= 1;
    await advance(`Saved: ${item.name} is “${action ?? NONE}”.`, undo);
  });
  const accept = () => choose((item) => item.action);
  const skip = inTurn(
    () => queue.length && skipped.add(keyOf(queue[0])) && advance(`Skipped ${queue[0].name}.`),
  );
  const undo = inTurn(async () => {
    if (!past.length) return;
    await past.at(-1).undo?.();
    const { item, undo: saved } = past.pop();
    left += saved ? 1 : 0;
    skipped.delete(keyOf(item));
    queue = [item, ...queue.filter((other) => keyOf(other) !== keyOf(item))];
    fill(said, `Undone: back at ${item.name}.`);
    draw();
  });

  const changeRecognizer = inTurn(async (method) => {
    fill(said, method === "POST" ? "Learning from your corrections…" : "");
    await send(method, "recognizer").finally(() => fill(said));
    toast(
      method === "POST"
        ? "Retrained. All other files now get new answers."
        : "Gerund no longer uses what it learned. Your corrections stay.",
    );
    queue = [];
    await fetchQueue();
    draw();
    body.focus({ preventScroll: true }); // so that Enter accepts again
  });

  function drawTop() {
    const { corrections, learned } = state.status;
    const measured = learned && learned.accuracy !== null && learned.examples >= 10;
    const worse = measured && learned.accuracy < learned.name_accuracy;
    refill(
      top,
      heading(
        "Review",
        "The least certain answers come first. What you choose is saved at once, and wins in every export.",
        h(
          "button.primary",
          {
            disabled: !corrections,
            "data-key": "retrain",
            onclick: () => changeRecognizer("POST"),
          },
          corrections ? `Retrain on ${count(corrections, "correction")}` : "Retrain",
        ),
      ),
      learned &&
        h(
          worse ? "p.note.row" : "p.note.good.row",
          {},
          h(
            "span.grow",
            {},
            `Trained on ${count(learned.examples, "example")}`,
            !measured
              ? "."
              : `. On those held out, it is right ${percent(learned.accuracy)} of the time, against ${percent(learned.name_accuracy)} untrained.`,
            worse && " Answer more files and retrain, or stop using it.",
          ),
          h(
            "a",
            { href: "/api/recognizer", download: "recognizer.safetensors" },
            "Save the recognizer",
          ),
          h("button.link", { onclick: () => changeRecognizer("DELETE") }, "Stop using it"),
        ),
    );
  }

  function draw() {
    const [item, next] = queue;
    const button = (selector, label, key, onclick, disabled) =>
      h(
        selector,
        { onclick, disabled, "aria-keyshortcuts": key === "→" ? "ArrowRight" : key },
        label,
        h("kbd", { "aria-hidden": "true" }, key),
      );
    const undoButton = button("button", "Undo", "U", undo, !past.length);
    const hadFocus = body.contains(document.activeElement);
    fill(
      body,
      !item
        ? finished(skipped.size, undoButton)
        : h(
            "div.split",
            {},
            h(
              "figure",
              {},
              h("div.stage", {}, preview(item)),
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
                h("h2", {}, "What is happening?"),
                h("span.muted.small", {}, `${number(left)} to review`),
              ),
              choices(item, (action) => choose(() => action)),
              button(
                "button.primary.accept",
                h("span", {}, `Accept “${item.action ?? NONE}”`),
                "Enter",
                accept,
              ),
              h("div.row.even", {}, button("button", "Skip", "→", skip), undoButton),
            ),
          ),
    );
    if (hadFocus) body.focus({ preventScroll: true });
    if (next) picture(next, 1280); // fetched ahead
  }

  fill(page, top, body, said);
  drawTop();
  const keys = choiceKeys((place) =>
    choose((item) => (place === null ? null : item.actions[place]?.name)),
  );
  shortcuts({ ...keys, "/": inTurn(keys["/"]), enter: accept, arrowright: skip, u: undo }, signal);
  const fillUp = inTurn(async () => queue.length || (await fetchQueue(), draw()));
  watch("change", () => (drawTop(), fillUp()), signal);
  await fillUp();
}

/** A photo, or a stretch of video played in a loop. One that cannot be played shows its middle. */
function preview(item) {
  const label = `${item.name}, to review`;
  const still = picture(item, 1280, { alt: label });
  if (item.kind !== "video") return still;
  const video = h("video", {
    controls: true,
    loop: true,
    autoplay: !matchMedia("(prefers-reduced-motion)").matches,
    poster: still.src,
    "aria-label": label,
    src: `/api/items/${item.id}/file#t=${item.start}`,
    onerror: () => video.replaceWith(still),
    onloadeddata: () => video.videoWidth || video.replaceWith(still),
    ontimeupdate() {
      const outside = video.currentTime >= item.end || video.currentTime < item.start - 0.1;
      if (outside && !video.paused) video.currentTime = item.start;
    },
  });
  video.muted = true; // browsers start nothing with sound by themselves
  return video;
}

function finished(skipped, undoButton) {
  const { jobs, photos, videos } = state.status;
  if (jobs.length)
    return emptyState(
      "photo",
      "Getting ready",
      "Files appear here as soon as they are tagged.",
      past.length > 0 && undoButton,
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
