// A row of stretches for each person and group. It zooms, seeks, marks times and moves ends.

import { h, iconButton, render } from "../dom.js";
import { NONE, clock, span, whom } from "../format.js";
import { colour } from "./answers.js";

const NARROWEST = 2; // seconds in view
const TICKS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const STEPS = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10 };
const DRAG = 4; // pixels that tell a drag from a click
const FINEST = 800; // stretches under this part of the view are drawn as one

export const tierName = ({ person, group }, peopled) =>
  [(peopled || !group) && whom(person), group].filter(Boolean).join(" · ");

export class Timeline {
  #from = 0;
  #width = Infinity;
  #length = 0;
  #time = 0;
  #pressed = null;
  #rows = new WeakMap();

  /** `seek(time)`, `pick(tier)`, `mark(start, end)`, `move(side, time)`, `drop()` and `redraw()`. */
  constructor(handlers) {
    this.on = handlers;
  }

  zoom(factor, around = this.#time) {
    const width = Math.min(Math.max(this.#width / factor, NARROWEST), this.#length);
    const place = (around - this.#from) / this.#width;
    this.#from = around - (place >= 0 && place <= 1 ? place : 0.5) * width;
    this.#width = width;
    this.on.redraw();
  }

  tools() {
    const more = (disabled) => ({ "data-repeats": true, "aria-disabled": disabled && "true" });
    return [
      iconButton("minus", "Zoom out", () => this.zoom(0.5), more(this.#width >= this.#length)),
      iconButton("plus", "Zoom in", () => this.zoom(2), more(this.#width <= NARROWEST)),
    ];
  }

  /** `chosen` is the tier on which `range` lies. */
  view({ tiers, chosen, range, time, length }) {
    this.#length = length;
    this.#width = Math.min(this.#width, length);
    const outside = time < this.#from || time > this.#from + this.#width;
    if (outside && time !== this.#time && !this.#pressed) this.#from = time - this.#width / 10;
    this.#from = Math.min(Math.max(this.#from, 0), length - this.#width);
    this.#time = time;
    const peopled = tiers.some(({ person }) => person !== null);
    return h(
      "div.timelines",
      { onwheel: (event) => this.#wheel(event), "--at": this.#place(time) },
      h("div.ruler", { "aria-hidden": "true" }, this.#ticks()),
      h(
        "div.tiers",
        {},
        tiers.map((tier) =>
          this.#tier(tier, tierName(tier, peopled), tier === chosen && range, tier === chosen),
        ),
      ),
      this.#width < length &&
        h("input.pan", {
          type: "range",
          "aria-label": "Part in view",
          min: 0,
          max: length - this.#width,
          step: "any",
          value: this.#from,
          oninput: ({ target }) => this.on.redraw((this.#from = target.valueAsNumber)),
        }),
    );
  }

  #place = (time) => (time - this.#from) / this.#width;

  #timeAt({ clientX, currentTarget }) {
    const ruler = currentTarget.closest(".timelines").querySelector(".ruler");
    const { left, width } = ruler.getBoundingClientRect();
    const time = this.#from + ((clientX - left) / width) * this.#width;
    return Math.min(Math.max(time, 0), this.#length);
  }

  #wheel(event) {
    const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
    if (!event.ctrlKey && !sideways) return;
    event.preventDefault();
    if (event.ctrlKey) return this.zoom(2 ** (-event.deltaY / 200), this.#timeAt(event));
    this.on.redraw((this.#from += (sideways / 800) * this.#width));
  }

  #ticks() {
    const step =
      TICKS.find((one) => this.#width / one <= (innerWidth < 700 ? 3 : 7)) ?? this.#width;
    const ticks = [];
    for (let time = Math.ceil(this.#from / step) * step; this.#place(time) < 0.95; time += step)
      ticks.push(h("span", { "--from": this.#place(time) }, clock(time).replace(/\.0$/, "")));
    return ticks;
  }

  #tier(tier, name, range, chosen) {
    const { seek, pick, mark } = this.on;
    const onpointerdown = (event) => {
      event.currentTarget.setPointerCapture(event.pointerId);
      this.#pressed = { x: event.clientX, time: this.#timeAt(event) };
      pick(tier);
      seek(this.#pressed.time);
    };
    const onpointermove = (event) => {
      if (
        !this.#pressed ||
        !(this.#pressed.moved ||= Math.abs(event.clientX - this.#pressed.x) > DRAG)
      )
        return;
      const ends = [this.#pressed.time, this.#timeAt(event)];
      mark(Math.min(...ends), Math.max(...ends));
      seek(ends[1]);
    };
    const onkeydown = (event) => {
      const to = { Home: 0, End: this.#length }[event.key] ?? this.#time + step(event, 1);
      if (!Number.isNaN(to)) (event.preventDefault(), pick(tier), seek(to));
    };
    return h(
      chosen ? "div.tier.chosen" : "div.tier",
      { key: JSON.stringify([tier.person, tier.group]) },
      h("button.name", { tabindex: -1, title: name, onclick: () => pick(tier) }, name),
      h(
        "div.lane",
        {},
        h(
          "div.track",
          {
            role: "slider",
            tabindex: chosen ? 0 : -1,
            "aria-label": `Timeline: ${name}`,
            "aria-valuemin": 0,
            "aria-valuemax": this.#length,
            "aria-valuenow": this.#time.toFixed(1),
            "aria-valuetext": clock(this.#time),
            onpointerdown,
            onpointermove,
            onlostpointercapture: () => (this.#pressed = null),
            onkeydown,
          },
          this.#stretches(tier),
        ),
        range && this.#range(range),
        h("span.playhead"),
      ),
    );
  }

  /** An element that is kept while the view stands still, as the playhead moves far more often. */
  #stretches(tier) {
    const view = `${this.#from} ${this.#width}`;
    if (this.#rows.get(tier)?.view === view) return this.#rows.get(tier).element;
    let reached = this.#from;
    const shown = tier.stretches.filter(({ start, end, away }) => {
      if (away || end <= reached || start >= this.#from + this.#width) return false;
      return (reached = Math.max(end, start + this.#width / FINEST));
    });
    const element = render(
      this.#rows.get(tier)?.element ?? document.createElement("div"),
      shown.map((one) => {
        const [from, to] = [
          Math.max(this.#place(one.start), -1),
          Math.min(this.#place(one.end), 2),
        ];
        return h(
          one.corrected ? "span.corrected" : "span",
          {
            title: `${one.action ?? NONE}, ${span(one)}${one.corrected ? ", your answer" : ""}`,
            "--colour": colour(one.action),
            "--from": Math.max(from, 0),
            "--share": Math.min(to, 1) - Math.max(from, 0),
          },
          to - from > 0.04 && one.action,
        );
      }),
    );
    return this.#rows.set(tier, { view, element }).get(tier).element;
  }

  #range(range) {
    const { move, drop } = this.on;
    const handle = (side, label) =>
      Math.abs(this.#place(range[side]) - 0.5) <= 0.501 &&
      h("span.handle", {
        key: side,
        role: "slider",
        tabindex: 0,
        "aria-label": label,
        "aria-valuemin": 0,
        "aria-valuemax": this.#length,
        "aria-valuenow": range[side].toFixed(1),
        "aria-valuetext": clock(range[side]),
        "--from": this.#place(range[side]),
        onpointerdown: (event) => event.currentTarget.setPointerCapture(event.pointerId),
        onpointermove: (event) =>
          event.currentTarget.hasPointerCapture(event.pointerId) && move(side, this.#timeAt(event)),
        onpointerup: drop,
        onkeydown(event) {
          if (event.key === "Enter") return (event.preventDefault(), drop());
          const to = range[side] + step(event, 0.1);
          if (!Number.isNaN(to)) (event.preventDefault(), move(side, to));
        },
      });
    const [from, to] = [Math.max(this.#place(range.start), 0), Math.min(this.#place(range.end), 1)];
    return [
      from < to && h("span.range", { "--from": from, "--share": to - from }),
      handle("start", "Start of the stretch"),
      handle("end", "End of the stretch"),
    ];
  }
}

/** The seconds that a key moves by, or NaN. */
const step = ({ key, shiftKey }, unit) => STEPS[key] * unit * (shiftKey ? 10 : 1);
