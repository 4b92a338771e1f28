// A result, arranged by page, and the things in it that need review.

export const isWaiting = (page) => page.error?.code === "not_read_yet";

/** For each page's number: the page, and its part of each table as {table, cells}. */
export function byPage(result) {
  const pages = new Map(result.pages.map((page) => [page.number, { page, parts: [] }]));
  for (const table of result.tables) {
    for (const cell of table.cells) {
      const { parts } = pages.get(cell.page);
      if (parts.at(-1)?.table !== table) parts.push({ table, cells: [] });
      parts.at(-1).cells.push(cell);
    }
  }
  return pages;
}

/** Down each page and through the document, and then the fields. Each has the tab that shows it, if it needs one. */
export function doubts(pages, extraction) {
  const top = ({ item }) => item.bbox?.[1] ?? Infinity;
  const onPages = [...pages.values()].flatMap(({ page, parts }) => {
    const unread = isWaiting(page) ? [] : page.unread.map((item) => ({ item }));
    const cells = parts.flatMap((part) => part.cells).filter((cell) => cell.check === "disputed");
    const found = [...unread, ...cells.map((item) => ({ item, tab: "tables" }))];
    return found.sort((a, b) => top(a) - top(b)).map((doubt) => ({ ...doubt, number: page.number }));
  });
  return [...onPages, ...faults(extraction).map((item) => ({ item, tab: "fields" }))];
}

/** Why an extraction is not complete. */
export const faults = (extraction) =>
  extraction?.flags?.length ? extraction.flags : [extraction?.error].filter(Boolean);
