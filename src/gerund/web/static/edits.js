// Sending changes: in order, each counted once, and told in the server's own words.

import { Silence, events, get, refresh, request, state } from "./api.js";
import { kept } from "./kept.js";
import { clearFailure, toast } from "./parts/toast.js";

const PAUSES = [200, 800];
const own = kept("edits", []); // the ids of this tab's edits, for Ctrl+Z
const unanswered = new Set();
let turn = Promise.resolve();
let unsent = 0;

/**
 * Send a change after those before it, and resolve to its edit: `{ id, kind, message, answer }`.
 * `path` and `body` may be functions, called in its turn, as `then` is with the edit.
 * A `slow` change holds up no other.
 */
export async function send(method, path, body, { slow = false, remember = true, then } = {}) {
  async function run() {
    const edit = await deliver(method, await valueOf(path), valueOf(body));
    if (remember && canUndo(edit)) own.value = [...own.value.slice(-999), edit.id];
    then?.(edit);
    return edit;
  }
  const sent = slow ? turn.then(run) : (turn = turn.then(run));
  turn = turn.catch(() => {});
  unsent += 1;
  try {
    return await sent;
  } catch (error) {
    refresh();
    throw new Error(`Not saved. ${error.message}`);
  } finally {
    unsent -= 1;
  }
}

/** `send`, then show the new state, and say what happened. */
export async function change(...asked) {
  const edit = await send(...asked);
  await refresh();
  return announce(edit);
}

export function announce(edit) {
  const undoes = /^Undone/.test(edit.message);
  toast(edit.message, canUndo(edit) && { offer: undoes ? "Redo" : "Undo", act: () => undo(edit) });
  return edit;
}

/** `edit` may still be on its way. The undo then takes its place in the line at once. */
export function undo(edit) {
  const path = async () => {
    const { id } = await edit;
    own.value = own.value.filter((other) => other !== id);
    return `history/${id}/undo`;
  };
  return change("POST", path, undefined, { remember: false });
}

export async function undoLatest() {
  await turn;
  if (own.value.length) return undo({ id: own.value.at(-1) });
  toast("This tab has nothing more to undo. Earlier edits are under History.");
}

const valueOf = (given) => (typeof given === "function" ? given() : given);
const canUndo = ({ kind }) => !["nothing", "learning"].includes(kind);

async function deliver(method, path, body) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (const pause of [...PAUSES, null]) {
    try {
      const reply = await request(method, path, { body, headers: { "Idempotency-Key": key } });
      const edit = JSON.parse(decodeURIComponent(reply.headers.get("Gerund-Edit")));
      return { ...edit, answer: reply.answer };
    } catch (error) {
      if (!(error instanceof Silence)) throw error;
      if (pause === null) throw (unanswered.add(key), error);
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }
}

// A change may have been stored just before the server fell silent.
events.addEventListener("status", async () => {
  for (const key of state.failure ? [] : [...unanswered]) {
    unanswered.delete(key);
    const [edit] = await get("history", { key });
    if (edit && edit.kind !== "refused") {
      clearFailure();
      announce({ ...edit, message: `That arrived after all. ${edit.message}` });
    } else toast("Gerund is back. What you did while it was away was not saved.", { failed: true });
  }
});
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
