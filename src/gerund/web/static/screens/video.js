// A video's page: the player with its people, the timelines, and corrections to any stretch.

import { h } from "../dom.js";
import { asking } from "../format.js";
import { answer, choiceKeys, choices } from "../parts/answers.js";
import { givenAnswers } from "../parts/given.js";
import { Marks } from "../parts/marks.js";
import { boxes } from "../parts/pictures.js";
import { Player } from "../parts/player.js";
import { legend, stretchAt, stretchList } from "../parts/stretches.js";
import { Timeline } from "../parts/timeline.js";
import { toast } from "../parts/toast.js";
import { boxAt, fetchTracks, personTools } from "../parts/tracks.js";

const SHORTEST = 0.05;

export function open(file) {
  const { signal, draw: redraw } = file;
  const length = () => file.item.stretches.at(-1)?.end ?? player.end ?? 0;
  const player = new Player(file.item, { end: Infinity, redraw, signal });
  const marks = new Marks({ redraw, now: () => player.time });
  const tools = personTools({ redraw, follow: (person) => file.pick({ person }) });
  const timeline = new Timeline({
    redraw,
    move,
    drop,
    seek: (time) => player.seek(time),
    pick: ({ person, group }) => file.pick({ person, group }),
    mark: (start, end) => marks.set({ start, end }),
  });
  let tracks = { revision: null, of: new Map() };
  let shown = null;
  let dragged = null; // the question and stretch whose end is on the move
  let started = false;

  async function update() {
    const { item, tier, parameters } = file;
    if (tier) player.end = length();
    if (tier && !started) {
      // A link's times are rounded, so the stretch in their middle is the one that it means.
      const [at, until] = [
        Number(parameters.at) || 0,
        Number(parameters.until ?? parameters.at) || 0,
      ];
      player.seek(Math.max(at, stretchAt(tier, (at + until) / 2).start));
      started = true;
    }
    if (item.tracks !== tracks.revision)
      tracks = { revision: item.tracks, of: await fetchTracks(item.id, signal) };
  }

  function move(side, time) {
    const { question, stretch, range } = shown;
    if (!marks.active) dragged = { question, stretch, tier: file.tier };
    const [low, high] =
      side === "start" ? [0, range.end - SHORTEST] : [range.start + SHORTEST, length()];
    marks.set({ [side]: (time = Math.min(Math.max(time, low), high)) });
    player.pause();
    player.seek(time);
  }

  /** Where a stretch has grown it takes the time, and where it has shrunk its neighbour does. */
  async function drop() {
    if (!dragged) return;
    const [{ question, stretch, tier }, { start, end }] = [dragged, shown.range];
    const beside = (by) => tier.stretches[tier.stretches.indexOf(stretch) + by]?.action ?? null;
    const changes = [
      (start < stretch.start || end > stretch.end) && [start, end, stretch.action],
      start > stretch.start && [stretch.start, start, beside(-1)],
      end < stretch.end && [end, stretch.end, beside(1)],
    ].filter(Boolean);
    dragged = null;
    await Promise.all(
      changes.map(([start, end, action]) => answer({ ...question, start, end }, action)),
    );
    player.seek(Math.min(Math.max(player.time, start), end - SHORTEST));
    marks.clear();
  }

  function editor(item, tier) {
    const here = stretchAt(tier, player.time);
    const range = marks.range(here);
    const stretch =
      marks.active && range.start < range.end
        ? stretchAt(tier, (range.start + range.end) / 2)
        : here;
    const whole = stretch.start <= range.start && range.end <= stretch.end;
    const question = { ...item, person: tier.person, group: tier.group, ...range };
    const fault = marks.fault(length());
    const choose = (action) =>
      fault
        ? toast(`Not saved. ${fault}`, { failed: true })
        : ((dragged = null), answer(question, action));
    shown = {
      question,
      stretch,
      range,
      choose,
      actions: stretch.away ? tier.actions : stretch.actions,
    };
    const offered = { group: tier.group, actions: shown.actions };
    return [
      h("h2", {}, asking(tier)),
      tools(item, tier.person, player.time),
      marks.view(length()),
      dragged && h("p.note.small", {}, "Let go, or press Enter, to save the new end."),
      stretch.away && whole
        ? ((shown.choose = () => {}), h("p.muted", {}, "This person is not in the picture now."))
        : choices({ ...offered, action: whole ? stretch.action : undefined }, choose),
    ];
  }

  function overlay({ tiers }, chosen) {
    const people = [...Map.groupBy(tiers, ({ person }) => person)].flatMap(([person, own]) => {
      const now = own.map((tier) => stretchAt(tier, player.time));
      if (!tracks.of.has(person) || now.some(({ away }) => away)) return [];
      const box = boxAt(tracks.of.get(person), player.time);
      return {
        person,
        box,
        actions: now.map(({ action }) => action),
        chosen: person === chosen.person,
      };
    });
    return boxes(people, (person) => file.pick({ person }));
  }

  function view() {
    const { item, tier } = file;
    shown = null;
    const panel = tier
      ? editor(item, tier)
      : h("p.muted", {}, "This video’s timeline is not ready yet.");
    const range =
      shown &&
      shown.range.start < shown.range.end &&
      !(shown.stretch.away && !marks.active) &&
      shown.range;
    const lines =
      tier &&
      timeline.view({
        tiers: item.tiers,
        chosen: tier,
        range,
        time: player.time,
        length: length(),
      });
    return h(
      "div.split.watching",
      {},
      h(
        "div.stack",
        {},
        player.view(tier && overlay(item, tier), tier && timeline.tools()),
        lines,
        tier && legend(tier),
      ),
      h(
        "div.stack",
        {},
        h("section.panel.padded.stack", { key: "answer", tabindex: -1 }, panel),
        tier && stretchList(tier, player.time, goTo),
        givenAnswers(item),
      ),
    );
  }

  function unmark() {
    dragged = null;
    marks.clear();
    return true;
  }

  const goTo = ({ start }) => (unmark(), player.seek(start));

  function jump(by) {
    const { stretches } = file.tier;
    const next = stretches[stretches.indexOf(stretchAt(file.tier, player.time)) + by];
    if (next) goTo(next);
  }

  const ready = (act) => () => shown && act();
  const keys = {
    ...choiceKeys(() => shown),
    " ": () => player.toggle(),
    "[": ready(() => marks.set({ start: player.time })),
    "]": ready(() => marks.set({ end: player.time })),
    ",": ready(() => jump(-1)),
    ".": ready(() => jump(1)),
    "+": ready(() => timeline.zoom(2)),
    "=": ready(() => timeline.zoom(2)),
    "-": ready(() => timeline.zoom(0.5)),
  };
  return { view, update, keys, escape: () => marks.active && unmark() };
}
