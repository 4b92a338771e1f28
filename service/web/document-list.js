// Shows the documents of the viewer's file above its tabs, and which of them the page in view belongs to.

import { splitPath } from "./display-text.js";
import { documentBadge, documentCountsText, KIND_NAMES, keyValues, kindAndPages, pagesText } from "./documents.js";
import { badge, button, fill, fillIfChanged, focusOn, h, scrollWithin } from "./dom.js";

/** @import { FileDocument } from "./documents.js" */

const ROWS_PER_PAGE_KEY = 10;

/** @type {Partial<Record<string, number>>} */
const KEY_OFFSETS = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -ROWS_PER_PAGE_KEY,
  PageDown: ROWS_PER_PAGE_KEY,
  Home: -Infinity,
  End: Infinity,
};

export class DocumentList {
  #onChoose;
  /** @type {FileDocument[]} */
  #documents = [];
  #index = 0;
  #title = h("b");
  #editButton;
  #list = h("div", { class: "document-rows", role: "listbox", "aria-label": "Documents in this file" });
  #notes = h("div", { class: "document-notes" });
  node;

  /**
   * @param {(doc: FileDocument) => void} onChoose
   * @param {() => void} onEdit
   */
  constructor(onChoose, onEdit) {
    this.#onChoose = onChoose;
    const attributes = { class: "plain", id: "edit-documents", "aria-keyshortcuts": "e" };
    this.#editButton = button("Change pages or kind…", onEdit, attributes);
    this.#list.addEventListener("keydown", (event) => {
      const offset = KEY_OFFSETS[event.key];
      if (!offset) return;
      event.preventDefault();
      this.move(offset);
    });
    const header = h("div", { class: "row" }, this.#title, this.#editButton);
    this.node = h("div", { class: "documents", hidden: true }, header, this.#list, this.#notes);
  }

  /**
   * @param {FileDocument[]} documents
   * @param {boolean} isReadOnly
   */
  show(documents, isReadOnly) {
    const isSeveral = documents.length > 1;
    const [{ scrollTop }, hadFocus] = [this.#list, this.#list.contains(document.activeElement)];
    this.#documents = documents;
    this.node.hidden = !documents[0].kind;
    this.#editButton.hidden = isReadOnly || this.node.hidden;
    fill(this.#title, isSeveral ? documentCountsText(documents) : kindAndPages(documents[0]));
    fill(this.#list, isSeveral && documents.map((doc, index) => this.#row(doc, index))).hidden = !isSeveral;
    this.#list.scrollTop = scrollTop;
    if (hadFocus) focusOn(this.#list.children[this.#index]);
  }

  /** @param {FileDocument} doc It is the one that the page in view belongs to. */
  setCurrent(doc) {
    const hadFocus = this.#list.contains(document.activeElement);
    markRow(this.#list.children[this.#index], false);
    this.#index = doc.index ?? 0;
    fillIfChanged(
      this.#notes,
      doc.duplicate_of && duplicateNotice(doc.duplicate_of),
      !doc.extraction &&
        h("p", { class: "muted" }, "This is no invoice, receipt or bank statement, so it has no values."),
    );
    const row = this.#list.children[this.#index];
    if (!row) return;
    markRow(row, true);
    if (hadFocus) focusOn(row);
    scrollWithin(row, this.#list);
  }

  /** @param {number} offset It is how many documents to go forwards, or back if it is negative. */
  move(offset) {
    const index = Math.max(0, Math.min(this.#index + offset, this.#documents.length - 1));
    if (this.#documents.length > 1) this.#onChoose(this.#documents[index]);
  }

  /**
   * @param {FileDocument} doc
   * @param {number} index
   */
  #row(doc, index) {
    const { about, amount } = keyValues(doc);
    return h(
      "div",
      { role: "option", "aria-selected": "false", tabindex: -1, onclick: () => this.#onChoose(doc) },
      h("small", {}, String(index + 1)),
      h("b", {}, KIND_NAMES[doc.kind ?? "other"]),
      h("small", {}, pagesText(doc.pages)),
      h(
        "span",
        { class: "about", title: about },
        doc.duplicate_of && badge({ label: "Duplicate", tone: "info" }),
        h("bdi", {}, about),
      ),
      h("span", { class: "amount" }, amount),
      badge(documentBadge(doc)),
    );
  }
}

/** @type {(row: Element | undefined, isCurrent: boolean) => void} */
function markRow(row, isCurrent) {
  row?.setAttribute("aria-selected", String(isCurrent));
  row?.setAttribute("tabindex", isCurrent ? "0" : "-1");
}

/**
 * Says which earlier document this one repeats, with a link to it.
 * @param {Api.Original} original
 * @param {string} [target] It is `_blank` where following the link would end a review.
 */
export function duplicateNotice({ file, job_id, document: index }, target) {
  const name = [index > 0 && `document ${index + 1} of `, h("bdi", { title: file }, splitPath(file).name)];
  const original = job_id ? h("a", { href: `#${job_id}/d${index + 1}`, target }, name) : name;
  return h("p", { class: "notice info duplicate" }, "This is a duplicate of ", original, ".");
}
