// What a page holds besides its tables: its text, and the parts that were not read.

import { h } from "./dom.js";
import { reason, source, spelt, trouble } from "./words.js";

export function passages({ page }, view) {
  const passage = (element) => {
    const { kind, text, bbox } = element;
    const node = h(
      "p",
      { class: `passage ${text ? `kind-${kind}` : "quiet"}`, dir: "auto" },
      text || `(${spelt(kind)})`,
    );
    return view.link(node, { item: element, page: page.number, bbox, note: text && `${source(element.source)}.` });
  };
  return page.elements.map(passage);
}

export function unreadRegions({ page }, view) {
  const region = (item) => {
    const title = page.error ? "This page was not read. " : item.reason === "disputed" ? "Disputed. " : "Unread. ";
    const note = page.error ? trouble(page.error) : reason(item.reason);
    return view.link(h("p", { class: "notice bad" }, h("b", {}, title), note), {
      item,
      page: page.number,
      bbox: item.bbox,
      note,
    });
  };
  return page.unread.length > 0 && h("div", { class: "faults" }, page.unread.map(region));
}
