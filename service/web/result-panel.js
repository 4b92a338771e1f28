// Builds the contents of each of the viewer's tabs.

import { isDocumentFlag } from "./documents.js";
import { button, h } from "./dom.js";
import { resultErrorMessage } from "./error-messages.js";
import { extractionSection } from "./extraction-panel.js";
import { keyValueSection } from "./key-value-panel.js";
import { contentsOf, isPending } from "./page-contents.js";
import { tableSections } from "./tables-panel.js";
import { pageNotices, textBlocks } from "./text-panel.js";

/** @import { CorrectionQueue } from "./correction-queue.js" */
/** @import { FileDocument } from "./documents.js" */
/** @import { Target } from "./highlighter.js" */
/** @import { PageEdits } from "./page-edits.js" */
/** @import { PageContents, TabName } from "./page-contents.js" */
/**
 * @typedef {object} PanelContext
 * @property {(node: HTMLElement, target: Target) => HTMLElement} link It ties a node to its box, and returns the node.
 * @property {(pageNumber: number) => void} goToPage
 * @property {() => void} showTextTab
 * @property {() => void} editDocuments
 * @property {((format: string, tableId: string) => void) | null} download It is null until the job has finished.
 * @property {CorrectionQueue | null} corrections It is null until the job has finished, and for the original.
 * @property {PageEdits | null} edits It is null whenever `corrections` is.
 * @property {FileDocument} doc It is the document that the page in view belongs to.
 */

/**
 * Returns the name and the label of each tab that a result has.
 * @param {boolean} hasFields
 */
export function availableTabs(hasFields) {
  /** @type {[TabName, string][]} */
  const tabs = [
    ["tables", "Tables"],
    ["text", "Text"],
  ];
  if (hasFields) tabs.unshift(["fields", "Fields"]);
  return tabs;
}

/**
 * @param {TabName} tab
 * @param {Api.Result} result
 * @param {Map<number, PageContents>} pages
 * @param {number} pageNumber
 * @param {PanelContext} context
 */
export function tabContents(tab, result, pages, pageNumber, context) {
  if (tab === "fields") {
    const { extraction, pages: ownPages } = context.doc;
    const fields = result.fields.filter(({ page }) => ownPages.includes(page));
    return [
      documentNotices(context),
      !extraction && !fields.length && h("p", { class: "empty" }, "This document has no fields."),
      extraction && extractionSection(extraction, result, context),
      fields.length > 0 && keyValueSection(fields, context),
    ];
  }
  const contents = contentsOf(pages, pageNumber);
  if (isPending(contents.page))
    return h("p", { class: "empty" }, "This page has not been read yet. It will appear here.");
  const notices = pageNotices(contents, context);
  const nodes = tab === "text" ? textBlocks(contents, context) : tableSections(contents, context);
  return [notices, nodes.length || contents.page.error ? nodes : emptyState(pages, contents.page, context)];
}

/**
 * Returns a notice for each doubt about the document's pages or kind. Each leads to the dialog that changes them.
 * @param {PanelContext} context
 */
function documentNotices({ doc, link, edits, editDocuments }) {
  const notices = doc.problems.filter(isDocumentFlag).map((flag) => {
    const caption = resultErrorMessage(flag);
    const change = edits && button("Change pages or kind…", editDocuments, { class: "plain", tabindex: -1 });
    const node = h("p", { class: "notice warning" }, caption, change);
    node.onkeydown = (event) => {
      if (!["Enter", "F2"].includes(event.key)) return;
      event.preventDefault();
      if (!event.repeat) change?.click();
    };
    return link(node, { item: flag, caption });
  });
  return notices.length > 0 && h("div", { class: "notices" }, notices);
}

/**
 * @param {Map<number, PageContents>} pages
 * @param {Api.Page} page
 * @param {PanelContext} context
 */
function emptyState(pages, page, { goToPage, showTextTab }) {
  if (!page.elements.length) return h("p", { class: "empty" }, "This page is blank.");
  const withTables = [...pages].filter(([, { tableParts }]) => tableParts.length).map(([number]) => number);
  const next = withTables.find((number) => number > page.number) ?? withTables.at(0);
  const buttons = [
    button("See its text", showTextTab),
    next != null && button(`Go to the table on page ${next}`, () => goToPage(next)),
  ];
  return h("div", { class: "empty" }, h("p", {}, "This page has no tables."), h("div", { class: "buttons" }, buttons));
}
