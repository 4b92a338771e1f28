// What each of the viewer's tabs holds.

import { isWaiting } from "./contents.js";
import { button, h } from "./dom.js";
import { fields } from "./fields.js";
import { labels } from "./labels.js";
import { notices, passages } from "./passages.js";
import { tables } from "./tables.js";

export const tabsOf = ({ extraction, fields }) => ({
  ...((extraction || fields.length > 0) && { fields: "Fields" }),
  tables: "Tables",
  text: "Text",
});

/** `view` is as `tables` takes it, and has `toText()` too. */
export function panel(tab, result, pages, number, view) {
  if (tab === "fields")
    return [
      result.extraction && fields(result.extraction, view),
      result.fields.length > 0 && labels(result.fields, view),
    ];
  const contents = pages.get(number);
  if (isWaiting(contents.page))
    return h("p", { class: "empty" }, "This page has not been read yet. It will appear here.");
  const faults = notices(contents, view);
  const shown = tab === "text" ? passages(contents, view) : tables(contents, view);
  return [faults, shown.length || contents.page.error ? shown : nothing(pages, number, view)];
}

function nothing(pages, here, { toPage, toText }) {
  if (!pages.get(here).page.elements.length) return h("p", { class: "empty" }, "This page is blank.");
  const numbers = [...pages].filter(([, { parts }]) => parts.length).map(([number]) => number);
  const next = numbers.find((number) => number > here) ?? numbers[0];
  const ways = [button("See its text", toText), next && button(`Go to the table on page ${next}`, () => toPage(next))];
  return h("div", { class: "empty" }, h("p", {}, "This page has no tables."), h("div", { class: "buttons" }, ways));
}
