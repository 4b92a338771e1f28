// A result, arranged by page, and the things in it that need review.

import { holdsMiddle } from "./boxes.js";
import { dispute } from "./words.js";

export const isWaiting = (page) => page.error?.code === "not_read_yet";

/** For each page's number: the page, its part of each table as {table, cells}, and its `notes` on what to check. */
export function byPage(result) {
  const pages = new Map(result.pages.map((page) => [page.number, { page, parts: [], notes: [] }]));
  for (const table of result.tables) {
    for (const cell of table.cells) {
      const { parts, notes } = pages.get(cell.page);
      if (parts.at(-1)?.table !== table) parts.push({ table, cells: [] });
      parts.at(-1).cells.push(cell);
      if (cell.check === "disputed") notes.push({ detail: dispute(cell), bbox: cell.bbox, about: [cell] });
    }
  }
  for (const doubt of result.doubts ?? []) {
    const contents = pages.get(doubt.page);
    contents.notes.push({ ...doubt, about: subjects(doubt, contents) });
  }
  return pages;
}

/** The cell or the passages that a doubt is about. One about a whole table or a bare place has none. */
function subjects({ table_id, row, col, bbox }, { page, parts }) {
  const meets = (element) => element.text && (holdsMiddle(element.bbox, bbox) || holdsMiddle(bbox, element.bbox));
  if (!table_id) return page.elements.filter(meets);
  const covers = (first, span, at) => at != null && first <= at && at < first + span;
  const cells = parts.find(({ table }) => table.id === table_id)?.cells ?? [];
  return cells.filter((cell) => covers(cell.row, cell.row_span, row) && covers(cell.col, cell.col_span, col));
}

/** Why a cell or a passage should be checked, or nothing. */
export const reasons = (notes, item) =>
  notes
    .filter(({ about }) => about.includes(item))
    .map(({ detail }) => detail)
    .join(" ");

/** Down each page and through the document, and then the fields. Each has the tab that shows it, if it needs one. */
export function doubts(pages, extraction) {
  const top = ({ item }) => item.bbox?.[1] ?? Infinity;
  const onPages = [...pages.values()].flatMap(({ page, notes }) => {
    const unread = isWaiting(page) ? [] : page.unread.map((item) => ({ item }));
    const noted = new Set(notes.map((note) => note.about[0] ?? note));
    const tabOf = (item) => (page.elements.includes(item) ? "text" : "tables");
    const found = [...unread, ...[...noted].map((item) => ({ item, tab: tabOf(item) }))];
    return found.sort((a, b) => top(a) - top(b)).map((doubt) => ({ ...doubt, number: page.number }));
  });
  return [...onPages, ...faults(extraction).map((item) => ({ item, tab: "fields" }))];
}

/** Why an extraction is not complete. */
export const faults = (extraction) =>
  extraction?.flags?.length ? extraction.flags : [extraction?.error].filter(Boolean);
