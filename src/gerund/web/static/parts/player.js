// A video, on Gerund's clock. If the browser cannot decode it, the server's frames stand in.

import { request } from "../api.js";
import { h, iconButton } from "../dom.js";
import { clock, query } from "../format.js";
import { fitStage } from "./pictures.js";

const STEP = 0.25;
const SPEEDS = [0.25, 0.5, 1, 2, 4];

export class Player {
  playing = false;
  #video = document.createElement("video");
  #still = new Image();
  #offset = null; // where the file's own clock starts, once that is known
  #reachable = 0;
  #frames = false;
  #problem = null;
  #speed = 1;
  #timer;

  /** It calls `redraw` as it moves. It stops at `end`, or with `loop` goes back to `start`. */
  constructor(item, { start = 0, end, loop = false, redraw, signal }) {
    Object.assign(this, { item, start, end, loop, redraw, time: start });
    const video = Object.assign(this.#video, { preload: "auto", playsInline: true, muted: loop });
    video.ariaLabel = item.name;
    this.#still.alt = `A frame of ${item.name}`;
    video.onerror = () => this.#fallBack();
    video.onloadeddata = () => {
      if (!video.videoWidth) return this.#fallBack(); // it knows only the sound's codec
      video.currentTime = 0; // it lands on the first frame, whatever time that has
    };
    video.onseeked = () => this.#landed();
    video.onended = () => this.#reach(this.end);
    video.ontimeupdate = () => this.#follow();
    video.onclick = this.#still.onclick = () => this.toggle();
    this.#still.onload = () => (this.#showFrame(), this.#moved());
    video.src = `/api/items/${item.id}/file`;
    signal.addEventListener("abort", () => this.close());
  }

  get #shown() {
    return this.#frames ? this.#still : this.#video;
  }

  /** Whether there is a picture on show, or never will be. */
  get ready() {
    return Boolean(
      this.#problem || (this.#frames ? this.#still.naturalWidth : this.#offset !== null),
    );
  }

  seek(seconds) {
    this.time = Math.min(Math.max(seconds, 0), this.end);
    if (this.#frames) this.#showFrame();
    else if (this.#offset !== null) this.#video.currentTime = this.time + this.#offset;
    this.#moved();
  }

  play() {
    if (this.time >= this.end) this.seek(this.loop ? this.start : 0);
    this.playing = true;
    clearInterval(this.#timer);
    if (this.#frames) {
      this.#timer = setInterval(() => this.#reach(this.time + STEP * this.#speed), 1000 * STEP);
    } else if (this.#offset !== null) {
      this.#video.play().catch(() => {}); // a pause may come before it has started
      this.#timer = setInterval(() => this.#follow(), 50);
    }
    this.#moved();
  }

  pause() {
    this.playing = false;
    clearInterval(this.#timer);
    this.#video.pause();
    this.#moved();
  }

  toggle() {
    return this.playing ? this.pause() : this.play();
  }

  close() {
    this.redraw = () => {};
    this.pause();
    this.#video.onerror = null;
    this.#video.removeAttribute("src");
    this.#video.load(); // lets go of its connection
  }

  /** The picture under `overlay`, and the controls, with `tools` among them. */
  view(overlay, ...tools) {
    const video = this.#video;
    const onchange = ({ target }) => (video.playbackRate = this.#speed = Number(target.value));
    const enlarge = () => this.#shown.parentElement.requestFullscreen();
    const mute = () => this.#moved((video.muted = !video.muted));
    return [
      this.#problem
        ? h("div.stage", {}, h("p.problem", { role: "alert" }, this.#problem))
        : h("div.stage", {}, this.#shown, overlay),
      h(
        "div.row.controls",
        {},
        iconButton(this.playing ? "pause" : "play", this.playing ? "Pause" : "Play", () =>
          this.toggle(),
        ),
        h(
          "span.clock.grow",
          {},
          clock(this.time),
          this.end < Infinity && h("span.muted", {}, ` / ${clock(this.end)}`),
        ),
        tools,
        h(
          "select",
          { "aria-label": "Speed", value: this.#speed, onchange },
          SPEEDS.map((value) => h("option", { value }, `${value}×`)),
        ),
        !this.#frames &&
          iconButton(video.muted ? "muted" : "sound", video.muted ? "Sound on" : "Sound off", mute),
        iconButton("enlarge", "Full screen", enlarge),
      ),
      this.#frames &&
        h("p.muted.small", {}, "Your browser cannot play this format, so Gerund shows its frames."),
    ];
  }

  #landed() {
    const { currentTime, duration } = this.#video;
    if (this.#offset === null) {
      this.#offset = currentTime;
      this.seek(this.time);
      if (this.playing) this.play();
    } else if (this.#offset > STEP && currentTime < this.time + this.#offset - STEP) {
      // Chromium learns only by degrees how far a clock that starts late runs.
      if (duration > this.#reachable) this.seek(this.time);
      else this.#fallBack();
      this.#reachable = duration;
    }
  }

  #follow() {
    const video = this.#video;
    if (this.playing && !this.#frames && this.#offset !== null && !video.seeking)
      this.#reach(video.currentTime - this.#offset);
  }

  #reach(time) {
    if (time >= this.end && this.loop) return (this.seek(this.start), this.play());
    this.time = Math.min(Math.max(time, 0), this.end);
    if (this.#frames) this.#showFrame();
    if (time >= this.end) this.pause();
    else this.#moved();
  }

  #moved() {
    this.redraw();
    const { videoWidth, videoHeight, naturalWidth, naturalHeight } = this.#shown;
    if (this.ready)
      fitStage(this.#shown, (videoWidth ?? naturalWidth) / (videoHeight ?? naturalHeight));
  }

  /** One frame is fetched at a time, and then the latest one asked for. */
  #showFrame() {
    const { id, version } = this.item;
    const at = Math.round(this.time * 100) / 100;
    const source = `/api/items/${id}/picture${query({ size: 960, at, version })}`;
    if (this.#still.complete && this.#still.getAttribute("src") !== source)
      this.#still.src = source;
  }

  async #fallBack() {
    try {
      await request("GET", `items/${this.item.id}/file`, { headers: { Range: "bytes=0-0" } });
    } catch (error) {
      this.#problem = error.message;
      return this.pause();
    }
    this.#frames = true;
    this.#video.pause();
    this.seek(this.time);
    if (this.playing) this.play();
  }
}
