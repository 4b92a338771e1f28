// Messages in the corner of the window, which stay until they are dismissed.

import { button, byId, h } from "./dom.js";
import { trouble } from "./words.js";

export function tell(title, problem, ...more) {
  const card = h(
    "div",
    { class: "card refusal", role: "alert" },
    h(
      "div",
      { class: "row" },
      h("strong", {}, title),
      button("×", () => card.remove(), { class: "plain", "aria-label": "Dismiss" }),
    ),
    h("p", {}, trouble(problem)),
    more,
  );
  byId("tray").append(card);
  return card;
}
