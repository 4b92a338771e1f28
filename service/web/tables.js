// A page's tables. Of one that runs over several pages, this page's rows are shown under its header.

import { meet } from "./boxes.js";
import { isReviewed, reasons, REVIEWED } from "./contents.js";
import { badge, button, h, STRUCK, written } from "./dom.js";
import { editable } from "./editing.js";
import { count, provenance, sentences, tableName } from "./words.js";

const NUMBER = /^[-−+(]?\p{Sc}?\s?[-−]?\d[\d.,' ]*\s?[%)\p{Sc}-]?\p{No}*$/u;
const LONG = 18; // characters: such a cell makes its table scroll sideways before it wraps word by word

/** `view` has `link(node, target)`, `toPage(number)`, and once the job has ended `save(format, id)` and `correct`. */
export const tables = ({ page, parts, notes }, view) => parts.map((part) => section(part, page, { ...view, notes }));

function section({ table, cells }, page, view) {
  const title = table.title ?? tableName(table.id);
  const numbers = [...new Set(table.regions.map((region) => region.page))];
  const [before, after] = [-1, 1].map((way) => numbers[numbers.indexOf(page.number) + way]);
  const [first, last] = [cells[0].row, cells.at(-1).row + cells.at(-1).row_span - 1];
  const size = numbers.length > 1 ? `rows ${first + 1}–${last + 1} of ${table.n_rows}` : count(table.n_rows, "row");
  const jump = (number, label) =>
    number && button(`${label} page ${number}`, () => view.toPage(number), { class: "plain jump" });
  const save = (format, name) =>
    button(name, () => view.save(format, table.id), { class: "plain", "aria-label": `${title} as ${name}` });
  return h(
    "section",
    { class: "table" },
    h(
      "div",
      { class: "row" },
      h("h3", {}, h("bdi", {}, written(title))),
      h("small", {}, size),
      table.needs_review && badge(["Needs review", "doubt"]),
      view.save && h("span", { class: "saves" }, save("xlsx", "Excel"), save("csv", "CSV")),
    ),
    jump(before, "↑ Continued from"),
    grid(table, cells, page, title, view),
    jump(after, "↓ Continues on"),
  );
}

function grid(table, cells, page, title, view) {
  const end = table.cells.findIndex((cell) => cell.row >= table.header_rows);
  const header = table.cells.slice(0, end < 0 ? undefined : end);
  const body = cells.filter((cell) => cell.row >= table.header_rows);
  // A cell that spans from the header into the body needs them both in one group of rows.
  const isApart = header.every((cell) => cell.row + cell.row_span <= table.header_rows);
  const rows = (some) =>
    byRow(some).map((row) =>
      h(
        "tr",
        {},
        row.map((cell) => cellNode(cell, table, page, view)),
      ),
    );
  const groups = isApart
    ? [h("thead", {}, rows(header)), h("tbody", {}, rows(body))]
    : h("tbody", {}, rows(header), rows(body));
  return h("table", { role: "grid", "aria-label": title, "aria-readonly": String(!view.correct) }, groups);
}

/** A row that merged cells fill from above has none of its own, and is still a row. */
function byRow(cells) {
  const rows = [];
  for (const cell of cells) (rows[cell.row - cells[0].row] ??= []).push(cell);
  return Array.from(rows, (row) => row ?? []);
}

function cellNode(cell, table, page, view) {
  const isHere = cell.page === page.number;
  const isUnread = isHere && !isReviewed(cell) && cell.bbox && page.unread.some(({ bbox }) => meet(bbox, cell.bbox));
  const why = reasons(view.notes, cell);
  const marks = [
    cell.check,
    isReviewed(cell) && "reviewed",
    why && "disputed",
    isUnread && "unread",
    NUMBER.test(cell.text.replace(STRUCK, "").trim()) && "number",
    cell.text.length > LONG && "long",
  ];
  const attributes = {
    class: [...new Set(marks)].filter(Boolean).join(" "),
    rowspan: cell.row_span,
    colspan: cell.col_span,
    dir: "auto",
  };
  const node = h(cell.row < table.header_rows ? "th" : "td", attributes, written(cell.text));
  if (!isHere) return node;
  if (view.correct) editable(node, cell.text, (text) => view.correct.cell(table, cell, text));
  const origin = isReviewed(cell) ? REVIEWED : provenance(cell);
  const note = sentences(why, isUnread ? "Some of the writing in this cell was not read." : origin);
  const key = `${table.id} ${cell.row} ${cell.col}`;
  return view.link(node, { item: cell, page: cell.page, bbox: cell.bbox, note, key });
}
