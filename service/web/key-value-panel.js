// Shows a document's key-value pairs. Each label and each value is linked to its box on the page.

import { joinWithSpaces } from "./display-text.js";
import { documentText, h, showMoreButton } from "./dom.js";

/** @import { PanelContext } from "./result-panel.js" */

const TITLE = "Labels and their values";

/**
 * @param {Api.LabelledValue[]} fields
 * @param {PanelContext} context
 */
export function keyValueSection(fields, context) {
  const body = h("tbody");
  const more = showMoreButton(body, fields, ({ label, value, typed, unit, page, bbox, label_bbox, confidence }) => {
    const parsed = typed != null && `It is read as ${joinWithSpaces(String(typed), unit)}.`;
    const chance = confidence != null && `It is ${Math.round(100 * confidence)}% likely to go with this label.`;
    const caption = joinWithSpaces(`On page ${page}.`, parsed, chance);
    const labelCell = h("th", { scope: "row", dir: "auto" }, documentText(label));
    const valueCell = h("td", { dir: "auto" }, documentText(value));
    return h(
      "tr",
      {},
      context.link(labelCell, { page, bbox: label_bbox ?? bbox, caption }),
      context.link(valueCell, { page, bbox, caption }),
    );
  });
  const table = h("table", { role: "grid", "aria-label": TITLE, "aria-readonly": "true" }, body);
  return h("section", { class: "key-values" }, h("h3", {}, TITLE), table, more);
}
