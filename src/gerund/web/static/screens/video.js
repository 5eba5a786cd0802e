// A video's page: the player, a timeline that seeks, and corrections to any stretch of it.

import { get, watch } from "../api.js";
import { field, fill, h, refill, shortcuts } from "../dom.js";
import { NONE, clock, percent, query, span } from "../format.js";
import { actionLabel, choiceKeys, choices, colour, correct, yours } from "../parts/answers.js";
import { toast } from "../parts/toast.js";

export function show(body, item, { parameters, signal }) {
  let { stretches } = item;
  let now = Number(parameters.at ?? 0);
  let current = null;
  const duration = () => stretches.at(-1)?.end ?? 0;
  const player = makePlayer(item, now, moveTo);

  const track = h("div.track");
  const timeline = h(
    "div.timeline",
    {
      role: "slider",
      tabindex: 0,
      "aria-label": "Timeline",
      "aria-valuemin": 0,
      onpointerdown: (event) => (timeline.setPointerCapture(event.pointerId), scrub(event)),
      onpointermove: (event) => timeline.hasPointerCapture(event.pointerId) && scrub(event),
      onkeydown(event) {
        const to = {
          ArrowLeft: now - 1,
          ArrowRight: now + 1,
          PageDown: now - 10,
          PageUp: now + 10,
          Home: 0,
          End: duration(),
        }[event.key];
        if (to === undefined) return;
        event.preventDefault();
        seek(to);
      },
    },
    track,
    h("span.playhead"),
  );
  const time = h("span");
  const length = h("span");
  const legend = h("ul.legend", { "aria-label": "Time for each action" });
  const list = h("ol.stretches");
  const editor = h("section.panel.padded.stack");
  const [from, to] = [0, 1].map(() => h("input", { type: "number", min: 0, step: "any" }));

  function scrub(event) {
    const { left, width } = timeline.getBoundingClientRect();
    seek(((event.clientX - left) / width) * duration());
  }

  function seek(seconds) {
    moveTo(Math.min(Math.max(seconds, 0), duration()));
    player.seek(now);
  }

  function moveTo(seconds) {
    now = seconds;
    const here = stretches.find(({ end }) => now + 0.001 < end) ?? stretches.at(-1);
    timeline.style.setProperty("--at", now / duration());
    timeline.ariaValueNow = now.toFixed(1);
    timeline.ariaValueText = `${clock(now)}, ${here?.action ?? NONE}`;
    fill(time, clock(now));
    if (here === current) return;
    // Times that the user has marked stay while they scrub on to find the other end.
    const marked = current && (from.value !== from.defaultValue || to.value !== to.defaultValue);
    current = here;
    [...list.children].forEach(
      (row, place) => (row.firstChild.ariaCurrent = stretches[place] === here ? "true" : null),
    );
    if (!marked)
      [
        [from, here.start],
        [to, here.end],
      ].forEach(([box, value]) => (box.value = box.defaultValue = round(value)));
    const mark = (box, label) =>
      h(
        "div.mark",
        {},
        field(`${label} (seconds)`, box),
        h(
          "button",
          {
            "aria-label": `Set “${label}” to now`,
            "data-key": label,
            onclick: () => (box.value = round(now)),
          },
          "Now",
        ),
      );
    refill(
      editor,
      h("h2", {}, "What is happening here?"),
      h("div.row.even", {}, mark(from, "From"), mark(to, "To")),
      choices(here, choose),
    );
  }

  async function choose(action) {
    const exact = (box) =>
      stretches
        .flatMap(({ start, end }) => [start, end])
        .find((edge) => round(edge) === box.value) ?? Number(box.value);
    const stretch = { id: item.id, start: exact(from), end: exact(to) };
    const undo = await correct(stretch, action);
    current = null;
    moveTo(now);
    toast(`Saved: ${span(stretch)} is “${action ?? NONE}”.`, { undo });
  }

  function draw() {
    timeline.ariaValueMax = duration();
    fill(length, clock(duration()));
    fill(
      track,
      stretches.map((one) =>
        h("span", {
          title: `${one.action ?? NONE}, ${span(one)}`,
          "--colour": colour(one.action),
          "--from": one.start / duration(),
          "--share": (one.end - one.start) / duration(),
        }),
      ),
    );
    fill(
      legend,
      [...Map.groupBy(stretches, ({ action }) => action)].map(([action, parts]) =>
        h(
          "li",
          {},
          actionLabel(action),
          h("span.muted", {}, clock(parts.reduce((sum, one) => sum + one.end - one.start, 0))),
        ),
      ),
    );
    refill(
      list,
      stretches.map((one) =>
        h(
          "li",
          {},
          h(
            "button",
            { "data-key": String(one.start), onclick: () => ((current = null), seek(one.start)) },
            h("span.muted", {}, span(one)),
            actionLabel(one.action),
            one.corrected ? yours() : h("span.score", {}, percent(one.score)),
          ),
        ),
      ),
    );
    if (stretches.length) moveTo(now);
    else fill(editor, h("p.muted", {}, "This video’s timeline is not ready yet."));
  }

  fill(
    body,
    h(
      "div.stack",
      {},
      player.element,
      h("div", {}, timeline, h("div.row.spread.muted.small", {}, time, length)),
      legend,
    ),
    h("div.stack", {}, editor, h("section.panel.padded.stack", {}, h("h2", {}, "Timeline"), list)),
  );
  draw();
  shortcuts(
    choiceKeys((place) =>
      place === null
        ? choose(null)
        : current?.actions[place] && choose(current.actions[place].name),
    ),
    signal,
  );
  watch(
    "change",
    async () => {
      const fresh = await get(`items/${item.id}`, {}, signal);
      if (JSON.stringify(fresh.stretches) === JSON.stringify(stretches)) return;
      ({ stretches } = fresh);
      draw();
    },
    signal,
  );
}

const round = (seconds) => String(Math.round(seconds * 100) / 100);

/** The browser's own player, which gives way to frames from the server if it cannot decode. */
function makePlayer(item, start, onmove) {
  const video = h("video", {
    controls: true,
    preload: "auto",
    "aria-label": item.name,
    src: `/api/items/${item.id}/file#t=${start}`,
  });
  const still = h("img", { alt: `A frame of ${item.name}` });
  const stage = h("div.stage", {}, video);
  const element = h("div.stack", {}, stage);
  let wanted = start;
  let playing = null;

  // One frame is fetched at a time, and then the latest one asked for.
  function showFrame() {
    const source = `/api/items/${item.id}/picture${query({ size: 960, at: round(wanted), version: item.version })}`;
    if (still.complete && still.getAttribute("src") !== source) still.src = source;
  }
  still.addEventListener("load", showFrame);

  const play = h("button", { onclick: () => (playing ? pause() : resume()) }, "Play frames");
  function pause() {
    playing = clearInterval(playing);
    fill(play, "Play frames");
  }
  function resume() {
    const end = item.stretches.at(-1)?.end ?? 0;
    if (wanted >= end) wanted = 0;
    fill(play, "Pause");
    playing = setInterval(() => {
      wanted = Math.min(wanted + 0.25, end);
      if (wanted >= end || !still.isConnected) pause();
      onmove(wanted);
      showFrame();
    }, 250);
  }

  function useFrames() {
    fill(stage, still);
    fill(
      element,
      stage,
      h(
        "p.note.row",
        {},
        h(
          "span.grow",
          {},
          "Your browser cannot play this format, so Gerund shows its frames. Click or drag on the timeline.",
        ),
        play,
      ),
    );
    showFrame();
  }
  video.addEventListener("error", useFrames);
  video.addEventListener("loadeddata", () => video.videoWidth || useFrames()); // it knows only the sound's codec
  video.addEventListener("timeupdate", () => video.isConnected && onmove(video.currentTime));
  return {
    element,
    seek(seconds) {
      wanted = seconds;
      if (video.isConnected) video.currentTime = seconds;
      else showFrame();
    },
  };
}
