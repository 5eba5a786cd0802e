// Where each person is, and the repairs to people: naming, joining, splitting and dropping.

import { get } from "../api.js";
import { form, h, saveOrCancel } from "../dom.js";
import { change } from "../edits.js";
import { clock, whom } from "../format.js";

/** A video's tracks, as a map from each person to their sightings. */
export async function fetchTracks(id, signal) {
  const tracks = await get(`items/${id}/people`, {}, signal);
  return new Map(tracks.map(({ person, sightings }) => [person, sightings]));
}

/** A box between the two nearest sightings, each of which is `[time, ...box]`. */
export function boxAt(sightings, time) {
  let [low, high] = [0, sightings.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (sightings[middle][0] <= time) low = middle;
    else high = middle;
  }
  const [[from, ...before], [to, ...after]] = [sightings[low], sightings[high]];
  const share = Math.min(Math.max((time - from) / (to - from || 1), 0), 1);
  return before.map((side, place) => side + share * (after[place] - side));
}

/** The tools for one person. `follow` gets the name under which they go on. */
export function personTools({ redraw, follow }) {
  let open = null; // a form, with the file and the person as they were when it was opened

  const fix = ({ item: { id, version, revision }, person }, kind, more) =>
    change("POST", `items/${id}/people/${kind}`, { version, revision, person, ...more });

  function show(next) {
    open = next;
    redraw();
    document.querySelector(open ? ".person :is(input, select)" : ".person button")?.focus();
  }
  const cancel = () => show(null);

  async function save({ name, other }) {
    const { kind, person } = open;
    await fix(open, kind, { name, other });
    // Of two joined tracks, a name wins over a number.
    const named = kind === "join" && typeof person === "number" && !/^\d+$/.test(other);
    follow(kind === "name" ? name.trim().replace(/\s+/g, " ") : named ? other : person);
    cancel();
  }

  /** `time` is the playhead's, in a video. */
  return function view(item, person, time) {
    if (person === null) return null;
    const shown = { item, person };
    const others = [...new Set(item.tiers.map((tier) => tier.person))].filter(
      (other) => other !== null && other !== person,
    );
    const button = (label, onclick) =>
      h("button.small", { key: label.slice(0, 4), onclick }, label);
    if (open?.person === person) {
      return form(
        "form.person.row",
        { save, cancel },
        open.kind === "name"
          ? h("input.grow", {
              name: "name",
              required: true,
              maxlength: 100,
              "aria-label": `Name for ${whom(person)}`,
              value: typeof person === "string" ? person : "",
            })
          : h(
              "select.grow",
              { name: "other", "aria-label": `The same person as ${whom(person)}` },
              others.map((other) => h("option", { key: other, value: other }, whom(other))),
            ),
        saveOrCancel(cancel),
      );
    }
    return h(
      "div.person.row",
      { role: "group", "aria-label": `Repair ${whom(person)}` },
      button("Name…", () => show({ ...shown, kind: "name" })),
      time !== undefined && [
        others.length > 0 && button("Join…", () => show({ ...shown, kind: "join" })),
        button(`Split at ${clock(time)}`, () => fix(shown, "split", { time })),
      ],
      button("Drop", () => fix(shown, "drop")),
    );
  };
}
