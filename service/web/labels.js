// The labels that were found in a document, with their values. Each points to its place.

import { h, written } from "./dom.js";
import { inParts } from "./fields.js";
import { sentences } from "./words.js";

export function labels(fields, view) {
  const row = (field) => {
    const { label, value, typed, unit, page, bbox, label_bbox } = field;
    const note = sentences(`On page ${page}.`, typed != null && `It is read as ${sentences(String(typed), unit)}.`);
    const name = h("th", { scope: "row", dir: "auto" }, written(label));
    return h(
      "tr",
      {},
      view.link(name, { page, bbox: label_bbox ?? bbox, note }),
      view.link(h("td", { dir: "auto" }, written(value)), { item: field, page, bbox, note }),
    );
  };
  const [title, body] = ["Labels and their values", h("tbody")];
  const more = inParts(body, fields, row);
  const table = h("table", { role: "grid", "aria-label": title, "aria-readonly": "true" }, body);
  return h("section", { class: "labels" }, h("h3", {}, title), table, more);
}
