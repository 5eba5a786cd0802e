// The files that could not be read, each with its cause.

import { get } from "../api.js";
import { emptyState, fill, h, heading } from "../dom.js";

export async function show(page, { signal }) {
  const problems = await get("unreadable", {}, signal);
  fill(
    page,
    heading(
      "Unreadable files",
      "These are left out of everything else. Once you have repaired or replaced them, choose “Look for new files”.",
    ),
    problems.length
      ? h(
          "ul.panel.rows",
          {},
          problems.map(({ path, error }) =>
            h("li", {}, h("code", {}, path), h("p.muted", {}, error)),
          ),
        )
      : emptyState(
          "check",
          "Every file was read",
          "Files that Gerund cannot open would be listed here.",
        ),
  );
}
