// Requests to the JSON API, and the one way in which every screen follows the server.

import { query } from "./format.js";

/** No reply came. The request may or may not have arrived. */
export class Silence extends Error {
  constructor() {
    super("Gerund is not answering. If it has stopped, run “gerund serve” again.");
  }
}

export async function request(method, path, { body, signal, headers } = {}) {
  const json = body !== undefined && !(body instanceof Blob);
  let response, text;
  try {
    response = await fetch(`/api/${path}`, {
      method,
      signal,
      priority: "high", // ahead of the thumbnails that wait for a connection
      headers: { ...headers, ...(json && { "Content-Type": "application/json" }) },
      body: json ? JSON.stringify(body) : body,
    });
    text = await response.text();
  } catch (error) {
    throw error.name === "AbortError" ? error : new Silence();
  }
  const answer = response.headers.get("Content-Type")?.includes("json") && text && JSON.parse(text);
  if (response.ok) return { answer, headers: response.headers };
  throw new Error(
    answer.detail ?? `Gerund failed with error ${response.status}. Its terminal has the details.`,
  );
}

export const get = async (path, parameters = {}, signal) =>
  (await request("GET", path + query(parameters), { signal })).answer;

/** `status` and `list` are the latest answers of /api/status and /api/actions. */
export const state = { status: null, list: null, failure: null };
export const events = new EventTarget();
const followers = new Set();

/** `work`, which never runs twice at once. Calls that come meanwhile share one more run. */
export function oneAtATime(work) {
  let running = Promise.resolve();
  let next = null;
  return () => {
    next ??= running.catch(() => {}).then(() => ((next = null), work()));
    return (running = next);
  };
}

/** Run `load` now, and again whenever the server has changed, until `signal` ends it. */
export function follow(signal, load) {
  let seen = null;
  const run = oneAtATime(async () => {
    const { revision } = state.status;
    if (signal.aborted || revision === seen) return;
    await load();
    seen = revision;
  });
  // A failure is tried again at the next poll. The banner tells of a silent server.
  const again = () =>
    run().catch((error) => {
      if (signal.aborted || error instanceof Silence || error.name === "AbortError") return;
      events.dispatchEvent(new CustomEvent("lost", { detail: error }));
    });
  followers.add(again);
  signal.addEventListener("abort", () => followers.delete(again));
  return run();
}

const poll = oneAtATime(async () => {
  try {
    const status = await get("status");
    const list = status.revision === state.status?.revision ? state.list : await get("actions");
    Object.assign(state, { status, list, failure: null });
  } catch (error) {
    state.failure = error.message;
  }
  events.dispatchEvent(new Event("status"));
});

/** Resolves once the screen shows the server's present state. */
export async function refresh() {
  await poll();
  if (!state.failure) await Promise.all([...followers].map((again) => again()));
}

export async function keepPolling() {
  addEventListener("focus", refresh);
  document.addEventListener("visibilitychange", refresh);
  for (;;) {
    await new Promise((resume) => setTimeout(resume, state.status?.jobs.length ? 500 : 1500));
    if (!document.hidden) await refresh();
  }
}
