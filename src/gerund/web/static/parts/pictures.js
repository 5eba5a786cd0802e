// Photos and frames, and the boxes of the people in them.

import { events, state } from "../api.js";
import { h, icon } from "../dom.js";
import { NONE, query, whom } from "../format.js";
import { colour } from "./answers.js";

export function pictureAddress(item, size) {
  const at = item.start === undefined ? null : (item.start + item.end) / 2;
  return `/api/items/${item.id}/picture${query({ size, at, version: item.version })}`;
}

export function picture(item, size, attributes = {}) {
  const src = pictureAddress(item, size);
  function onload({ target }) {
    delete target.dataset.failed;
    fitStage(target, target.naturalWidth / target.naturalHeight);
  }
  const onerror = ({ target }) => (target.dataset.failed = "");
  return [
    h("img", { key: src, alt: "", decoding: "async", ...attributes, onload, onerror, src }),
    h("span.missing", {}, icon("alert"), "File not available"),
  ];
}

/** Boxes are fractions of the picture, so their layer needs its shape. */
export const fitStage = (element, ratio) =>
  element.closest(".stage")?.style.setProperty("--ratio", ratio);

/** `people` is a list of `{ person, box, actions, chosen }`. A click gives `choose` the person. */
export const boxes = (people, choose) =>
  h(
    "div.boxes",
    {},
    people.map(({ person, box: [left, top, right, bottom], actions, chosen }) =>
      h(
        chosen ? "div.box.chosen" : "div.box",
        {
          key: person,
          "--left": left,
          "--top": top,
          "--width": right - left,
          "--height": bottom - top,
          "--colour": colour(actions[0] ?? null),
          onclick: () => choose?.(person),
        },
        h(
          ["span.label", left > 0.6 && "leftward", top > 0.08 && "above"].filter(Boolean).join("."),
          {},
          h("strong", {}, whom(person)),
          // Small boxes are often in a crowd, where whole labels would hide each other.
          (chosen || bottom - top > 0.25) &&
            actions.length > 0 &&
            ` ${actions.filter(Boolean).join(", ") || NONE}`,
        ),
      ),
    ),
  );

// A picture that failed gets another try after each scan, and when the server is back.
let tried;
events.addEventListener("status", () => {
  if (tried === (tried = `${state.status?.scans} ${state.failure}`)) return;
  for (const image of document.querySelectorAll("img[data-failed]")) image.src += "";
});
