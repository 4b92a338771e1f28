// A result, arranged by page, and the things in it that need review.

import { holdsMiddle } from "./boxes.js";
import { cause } from "./causes.js";
import { dispute, reason } from "./words.js";

export const isWaiting = (page) => page.error?.code === "not_read_yet";

/** The result calls such a page failed, though the job only never came to it. */
export const isUnreached = (page) => isWaiting(page) || page.error?.code === "cancelled";

/** What a page lacks, as {bbox, detail}. A page that failed is one gap, however many regions it has. */
export function gaps(page) {
  if (isWaiting(page)) return [];
  if (page.error) return [{ bbox: [0, 0, page.width, page.height], detail: cause(page.error) }];
  return page.unread.map((region) => ({ ...region, detail: reason(region.reason) }));
}

export const isReviewed = (item) => item.source === "reviewer";

export const REVIEWED = "Corrected or confirmed by a reviewer.";

export const covers = (cell, row, col) =>
  row != null && cell.row <= row && row < cell.row + cell.row_span && cell.col <= col && col < cell.col + cell.col_span;

/** By page number: the page, its part of each table as {table, cells}, its `gaps`, and `notes` on what to check. */
export function byPage(result) {
  const pages = new Map(result.pages.map((page) => [page.number, { page, parts: [], notes: [], gaps: gaps(page) }]));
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
function subjects({ kind, table_id, row, col, bbox }, { page, parts }) {
  if (kind === "layout") return [];
  const meets = (element) => element.text && (holdsMiddle(element.bbox, bbox) || holdsMiddle(bbox, element.bbox));
  if (!table_id) return page.elements.filter(meets);
  const cells = parts.find(({ table }) => table.id === table_id)?.cells ?? [];
  return cells.filter((cell) => covers(cell, row, col));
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
  const onPages = [...pages.values()].flatMap(({ page, notes, gaps }) => {
    const unread = gaps.map((item) => ({ item }));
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
