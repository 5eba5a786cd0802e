// The files that could not be read, each with its cause.

import { follow, get } from "../api.js";
import { emptyState, h, heading, render } from "../dom.js";

export const show = (page, { signal }) =>
  follow(signal, async () => draw(page, await get("unreadable", {}, signal)));

function draw(page, problems) {
  render(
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
