// Groups a result by page, and finds what needs review in it.

import { containsCentre } from "./boxes.js";
import { disputeText, unreadReasonText } from "./display-text.js";
import { plainWords, resultErrorMessage } from "./error-messages.js";

/** @import { BBox } from "./boxes.js" */
/** @import { FileDocument } from "./documents.js" */
/** @typedef {Api.Cell | Api.Element} TextItem */
/** @typedef {{table: Api.Table, cells: Api.Cell[]}} TablePart The part of a table that is on one page. */
/** @typedef {{bbox: BBox, detail: string, reason?: string}} UnreadRegion */
/**
 * @typedef {Pick<Api.Doubt, "kind" | "detail"> & Partial<Pick<Api.Doubt, "table_id" | "readings">> &
 *   {bbox: BBox | null, subjects: TextItem[]}} PageDoubt A doubt or a dispute, with the text that it is about.
 */
/** @typedef {{page: Api.Page, tableParts: TablePart[], doubts: PageDoubt[], unread: UnreadRegion[]}} PageContents */
/** @typedef {"fields" | "tables" | "text"} TabName */
/** @typedef {{item: object, pageNumber: number, tab?: TabName}} FlaggedItem */

/** @param {Api.Page} page */
export const isPending = (page) => page.error?.code === "not_read_yet";

/**
 * Returns whether the job has not come to the page, or was cancelled first. The result calls such a page failed.
 * @param {Api.Page} page
 */
export const isUnreached = (page) => isPending(page) || page.error?.code === "cancelled";

/**
 * @param {TextItem} item
 * @returns {item is Api.Element}
 */
export const isElement = (item) => "kind" in item;

/** @param {TextItem} item */
export const isReviewed = (item) => item.source === "reviewer";

/** @type {(cell: Api.Cell, row?: number | null, col?: number | null) => boolean} */
export const cellCovers = (cell, row, col) =>
  row != null &&
  col != null &&
  cell.row <= row &&
  row < cell.row + cell.row_span &&
  cell.col <= col &&
  col < cell.col + cell.col_span;

/** @type {(contents: PageContents) => TextItem[]} */
export const cellsAndElements = ({ page, tableParts }) => [
  ...tableParts.flatMap(({ cells }) => cells),
  ...page.elements,
];

/**
 * Returns each page's contents by its number.
 * @param {Api.Result} result
 */
export function groupByPage(result) {
  /** @type {Map<number, PageContents>} */
  const pages = new Map(
    result.pages.map((page) => [page.number, { page, tableParts: [], doubts: [], unread: unreadRegions(page) }]),
  );
  for (const table of result.tables) {
    for (const cell of table.cells) {
      const { tableParts, doubts } = contentsOf(pages, cell.page);
      const part = tableParts.at(-1);
      if (part?.table === table) part.cells.push(cell);
      else tableParts.push({ table, cells: [cell] });
      if (cell.check === "disputed") {
        doubts.push({ kind: "disputed", detail: disputeText(cell), bbox: cell.bbox, subjects: [cell] });
      }
    }
  }
  for (const doubt of result.doubts) {
    const contents = contentsOf(pages, doubt.page);
    contents.doubts.push({ ...doubt, subjects: doubtSubjects(doubt, contents) });
  }
  return pages;
}

/**
 * Returns the contents of a page that the result must have.
 * @param {Map<number, PageContents>} pages
 * @param {number} number
 */
export function contentsOf(pages, number) {
  const contents = pages.get(number);
  if (!contents) throw new Error(`The result has no page ${number}.`);
  return contents;
}

/**
 * Returns a page's unread regions, each with its message. A failed page counts as one region, however many it has.
 * @param {Api.Page} page
 * @returns {UnreadRegion[]}
 */
function unreadRegions(page) {
  if (isPending(page)) return [];
  if (page.error) return [{ bbox: [0, 0, page.width, page.height], detail: resultErrorMessage(page.error) }];
  return page.unread.map((region) => ({
    ...region,
    detail: plainWords(region.detail ?? unreadReasonText(region.reason)),
  }));
}

/**
 * Returns the cell or the elements that a doubt is about. A doubt about a whole table or a bare region has none.
 * @param {Api.Doubt} doubt
 * @param {PageContents} contents
 */
function doubtSubjects({ kind, table_id, row, col, bbox }, { page, tableParts }) {
  if (kind === "layout") return [];
  if (!table_id) {
    return page.elements.filter(
      (element) => element.text && (containsCentre(element.bbox, bbox) || containsCentre(bbox, element.bbox)),
    );
  }
  const cells = tableParts.find(({ table }) => table.id === table_id)?.cells ?? [];
  return cells.filter((cell) => cellCovers(cell, row, col));
}

/**
 * Says why a cell or an element should be checked, or returns an empty string.
 * @param {PageDoubt[]} doubts
 * @param {TextItem} item
 */
export const doubtText = (doubts, item) =>
  doubts
    .filter(({ subjects }) => subjects.includes(item))
    .map(({ detail }) => detail)
    .join(" ");

/**
 * Returns what the viewer's N key visits: each page from the top down, and then each document's flags.
 * @param {Map<number, PageContents>} pages
 * @param {FileDocument[]} documents
 * @returns {FlaggedItem[]}
 */
export function flaggedItems(pages, documents) {
  /** @param {{bbox: BBox | null}} item */
  const top = (item) => item.bbox?.[1] ?? Infinity;
  const onPages = [...pages.values()].flatMap(({ page, doubts, unread }) => {
    /** @type {{item: {bbox: BBox | null}, tab?: TabName}[]} */
    const flagged = unread.map((item) => ({ item }));
    for (const item of new Set(doubts.map((doubt) => doubt.subjects.at(0) ?? doubt))) {
      flagged.push({ item, tab: page.elements.some((element) => element === item) ? "text" : "tables" });
    }
    return flagged.sort((a, b) => top(a.item) - top(b.item)).map((entry) => ({ ...entry, pageNumber: page.number }));
  });
  /** @type {FlaggedItem[]} */
  const inFields = documents.flatMap((doc) =>
    doc.problems.map((item) => ({ item, pageNumber: doc.pages[0], tab: "fields" })),
  );
  return [...onPages, ...inFields];
}
