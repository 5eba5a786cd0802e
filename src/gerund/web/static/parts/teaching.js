// The head of Review: importing labels, retraining, and how that went.

import { refresh, state } from "../api.js";
import { fileButton, h, heading } from "../dom.js";
import { change } from "../edits.js";
import { count, percent, query } from "../format.js";

const LABELS = ".csv,.tsv,.txt,.eaf,.xlsx,.xls,.ods,.boris";

/** `started` is called when a long job has been asked for. */
export function teaching(started) {
  const { corrections, learned, jobs } = state.status;
  const learning = jobs.some(({ stage }) => ["Learning", "Cross-validating"].includes(stage));
  function run(method, path, body) {
    started();
    setTimeout(refresh, 200); // to show the job
    return change(method, path, body, { slow: true });
  }
  return [
    heading(
      "Review",
      "The least certain answers come first. What you choose is saved at once, and wins in every export.",
      fileButton("button", "Import labels…", LABELS, (file) =>
        run("POST", `corrections/file${query({ name: file.name })}`, file),
      ),
      h(
        "button.primary",
        { disabled: !corrections || learning, onclick: () => run("POST", "recognizer") },
        learning
          ? "Learning…"
          : corrections
            ? `Retrain on ${count(corrections, "answer")}`
            : "Retrain",
      ),
    ),
    learned && outcome(learned, () => run("DELETE", "recognizer")),
  ];
}

function outcome({ examples, accuracy, name_accuracy: untrained }, stop) {
  const measured = accuracy !== null && examples >= 10;
  const worse = measured && untrained !== null && accuracy < untrained;
  return h(
    worse ? "p.note.row" : "p.note.good.row",
    {},
    h(
      "span.grow",
      {},
      `Trained on ${count(examples, "example")}.`,
      measured &&
        ` On those held out, it was right ${percent(accuracy)} of the time` +
          (untrained === null ? "." : `, against ${percent(untrained)} untrained.`),
      worse && " Answer more files and retrain, or stop using it.",
    ),
    h("a", { href: "/api/recognizer", download: "recognizer.safetensors" }, "Save the recognizer"),
    h("button.link", { onclick: stop }, "Stop using it"),
  );
}
