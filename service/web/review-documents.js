// Builds the review screen's form for a document whose pages or kind are in doubt.

import { kindAndPages } from "./documents.js";
import { button, h } from "./dom.js";
import { onFormKey } from "./form-keys.js";

/** @import { FileDocument } from "./documents.js" */
/** @import { Reason } from "./review-items.js" */

/** @type {Partial<Record<string, string>>} */
const TITLES = {
  unsure_pages: "Check where this document starts and ends",
  unsure_kind: "Check what kind of document this is",
  wrong_kind: "This document is of another kind",
  several_documents: "The file has several documents",
};

/**
 * @param {FileDocument} doc
 * @param {Reason[]} reasons
 * @param {Record<"onConfirm" | "onEdit", () => unknown>} callbacks
 */
export function documentForm(doc, reasons, { onConfirm, onEdit }) {
  const form = h(
    "form",
    { class: "question" },
    h("h3", {}, TITLES[reasons[0].code ?? ""]),
    h("p", { class: "muted" }, doc.title || kindAndPages(doc)),
    reasons.map(({ detail }) => h("p", { class: "notice warning" }, detail)),
    h("button", { class: "primary", "data-choice": true }, "Confirm the pages and the kind"),
    button("Change pages or kind…", onEdit, { "data-choice": true }),
  );
  form.onkeydown = (event) => onFormKey(event, form);
  form.onsubmit = (event) => {
    event.preventDefault();
    onConfirm();
  };
  return form;
}
