// The JSON API, and the state of the collection that every screen shares.

import { query } from "./format.js";

export async function call(method, path, body, signal) {
  const json = body !== undefined && !(body instanceof Blob);
  const response = await fetch(`/api/${path}`, {
    method,
    signal,
    priority: "high", // ahead of the thumbnails that wait for a connection
    headers: json ? { "Content-Type": "application/json" } : {},
    body: json ? JSON.stringify(body) : body,
  }).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Error(
      "Gerund is not answering. If it has stopped, run “gerund serve” again. Your corrections are saved.",
    );
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(
    detail ?? `Gerund failed with error ${response.status}. Its terminal has the details.`,
  );
}

export const get = (path, parameters = {}, signal) =>
  call("GET", path + query(parameters), undefined, signal);

/** `status` and `list` are the latest answers of /api/status and /api/actions. */
export const state = { status: null, list: null, failure: null };
const events = new EventTarget();

/** Listen for "status" (each poll) or "change" (the files or their answers have changed). */
export const watch = (event, listener, signal) =>
  events.addEventListener(event, listener, { signal });

let latest = 0;
export async function refresh() {
  const turn = ++latest;
  let changed = false;
  try {
    const status = await get("status");
    changed = status.revision !== state.status?.revision;
    const list = changed ? await get("actions") : state.list;
    if (turn !== latest && state.status) return;
    Object.assign(state, { status, list, failure: null });
  } catch (error) {
    state.failure = error.message;
  }
  events.dispatchEvent(new Event("status"));
  if (changed && !state.failure) events.dispatchEvent(new Event("change"));
}

/** Send a change, and bring the shared state up to date with it. */
export async function send(method, path, body) {
  const answer = await call(method, path, body);
  await refresh();
  return answer;
}

export async function keepPolling() {
  for (;;) {
    await new Promise((resume) => setTimeout(resume, state.status?.jobs.length ? 500 : 2000));
    if (!document.hidden) await refresh();
  }
}
