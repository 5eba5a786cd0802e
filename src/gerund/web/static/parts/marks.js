// The times that an answer goes to: the stretch under the playhead, until the user marks others.

import { field, h } from "../dom.js";
import { clock, seconds } from "../format.js";

const SIDES = { start: ["From", "["], end: ["To", "]"] };

export class Marks {
  /** For each side, its `time` and the `text` that shows it. Null while nothing is marked. */
  #marked = null;
  #shown = null;

  constructor({ redraw, now }) {
    Object.assign(this, { redraw, now });
  }

  get active() {
    return this.#marked !== null;
  }

  /** The times on show. One that cannot be read is NaN. */
  range(stretch) {
    this.#shown = this.#marked ?? { start: exact(stretch.start), end: exact(stretch.end) };
    return { start: this.#shown.start.time, end: this.#shown.end.time };
  }

  /** Mark one side or both. The other stays as it is on show. */
  set(times = {}) {
    const sides = Object.entries(times).map(([side, time]) => [side, exact(time)]);
    this.#marked = { ...this.#shown, ...Object.fromEntries(sides) };
    this.redraw();
  }

  clear() {
    this.#marked = null;
    this.redraw();
  }

  /** Why the times on show cannot take an answer, if so. */
  fault(length) {
    for (const [side, [label]] of Object.entries(SIDES)) {
      const { time } = this.#shown[side];
      if (Number.isNaN(time)) return `Give “${label}” as seconds or as minutes:seconds, like 1:15.`;
      if (time > length + 0.05) return `“${label}” is past the video’s end at ${clock(length)}.`;
    }
    return this.#shown.start.time < this.#shown.end.time ? null : "“From” must be before “To”.";
  }

  view(length) {
    const mark = ([side, [label, key]]) =>
      h(
        "div.mark",
        {},
        field(
          label,
          h("input", {
            value: this.#shown[side].text,
            inputmode: "decimal",
            // The playhead must not change the times under the user's hands.
            onfocus: ({ target }) => (this.set(), target.select()),
            oninput: ({ target: { value: text } }) => {
              this.#marked = { ...this.#shown, [side]: { text, time: seconds(text) } };
              this.redraw();
            },
            onkeydown: (event) =>
              ["Enter", "Escape"].includes(event.key) &&
              (event.preventDefault(), event.target.closest("[tabindex='-1']").focus()),
          }),
        ),
        h(
          "button",
          {
            "aria-label": `Set “${label}” to now`,
            "aria-keyshortcuts": key,
            title: `Or press ${key}`,
            onclick: () => this.set({ [side]: this.now() }),
          },
          "Now",
        ),
      );
    const fault = this.active && this.fault(length);
    return [
      h("div.row.even", {}, Object.entries(SIDES).map(mark)),
      h(
        "p.marking.small",
        {},
        h(
          fault ? "span.fault" : "span.muted",
          { role: "status" },
          fault || (this.active ? "The times that you marked." : "The stretch under the playhead."),
        ),
        " ",
        this.active && h("button.link", { onclick: () => this.clear() }, "Follow the playhead"),
      ),
    ];
  }
}

const exact = (time) => ({ time, text: clock(time) });
