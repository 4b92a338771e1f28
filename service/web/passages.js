// What a page holds besides its tables: its text, and notices of what is unread or in doubt.

import { isReviewed, reasons, REVIEWED } from "./contents.js";
import { h, written } from "./dom.js";
import { editable } from "./editing.js";
import { sentences, source, spelt, tableName } from "./words.js";

export function passages({ page, notes }, view) {
  const passage = (element, index) => {
    const { kind, text, bbox } = element;
    const why = reasons(notes, element);
    const marks = ["passage", text ? `kind-${kind}` : "quiet", why && "disputed", isReviewed(element) && "reviewed"];
    const node = h(
      "p",
      { class: marks.filter(Boolean).join(" "), dir: "auto" },
      text ? written(text) : `(${spelt(kind)})`,
    );
    if (view.correct && text != null) editable(node, text, (typed) => view.correct.passage(page.number, index, typed));
    const note = text && sentences(why, isReviewed(element) ? REVIEWED : source(element));
    return view.link(node, { item: element, page: page.number, bbox, note, key: `${page.number} ${index}` });
  };
  return page.elements.map(passage);
}

/** The unread regions, and the doubts that have no cell or passage to mark. */
export function notices({ page, notes, gaps }, view) {
  const region = (item) => {
    const title = page.error ? "This page was not read. " : item.reason === "disputed" ? "Disputed. " : "Unread. ";
    const node = h("p", { class: "notice bad" }, h("b", {}, title), item.detail);
    return view.link(node, { item, page: page.number, bbox: item.bbox, note: item.detail });
  };
  const doubt = (item) => {
    const title = item.table_id ? `Check ${tableName(item.table_id).toLowerCase()}. ` : "Check this. ";
    const node = h("p", { class: "notice doubt" }, h("b", {}, title), written(item.detail));
    return view.link(node, { item, page: page.number, bbox: item.bbox, note: item.detail });
  };
  const nodes = [...gaps.map(region), ...notes.filter(({ about }) => !about.length).map(doubt)];
  return nodes.length > 0 && h("div", { class: "faults" }, nodes);
}
