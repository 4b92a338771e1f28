// Shows errors in the corner of the window, where they stay until they are dismissed.

import { button, byId, h } from "./dom.js";
import { errorMessage } from "./error-messages.js";

/** @import { Child } from "./dom.js" */

/**
 * @param {string} title
 * @param {unknown} error
 * @param {Child} [controls]
 */
export function notifyError(title, error, controls) {
  const dismiss = button("×", () => card.remove(), { class: "plain", "aria-label": "Dismiss" });
  /** @type {HTMLElement} */
  const card = h(
    "div",
    { class: "card notification", role: "alert" },
    h("div", { class: "row" }, h("strong", {}, title), dismiss),
    h("p", {}, errorMessage(error)),
    controls,
  );
  byId("notifications").append(card);
  return card;
}
