// Builds the review screen's last cards: a job's approval, and the summary of a batch.

import { isUnfinished } from "./api.js";
import { count, formatList, joinWithDots } from "./display-text.js";
import { duplicateNotice } from "./document-list.js";
import { keyValues } from "./documents.js";
import { button, h } from "./dom.js";
import { fieldName, isContainer } from "./field-names.js";
import { childPointer } from "./value-shapes.js";

/** @import { FileDocument } from "./documents.js" */
/** @import { Child } from "./dom.js" */
/** @import { JobReview } from "./job-review.js" */

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const card = (title, ...children) => h("section", { class: "question" }, h("h3", {}, title), children);

/** @type {(label: Child, onclick: () => unknown, isDefault: boolean) => HTMLButtonElement} */
const choiceButton = (label, onclick, isDefault) =>
  button(label, onclick, { class: isDefault && "primary", "data-choice": isDefault });

/**
 * Returns the card that asks for approval. While any item is unchecked, Enter goes back to it and does not approve.
 * @param {JobReview} review
 * @param {Record<"onApprove" | "onGoBack" | "onLeave" | "onEditDocuments", () => unknown> &
 *   {onEditValues: (doc: FileDocument) => unknown}} callbacks
 */
export function approvalCard(review, { onApprove, onGoBack, onLeave, onEditValues, onEditDocuments }) {
  const { documents } = review;
  const only = documents.length === 1 ? documents[0] : null;
  const [unchecked, total] = [review.uncheckedItems.length, review.items.length];
  const unreadPages = review.result.pages.filter((page) => page.error).length;
  const progress = unchecked ? `${unchecked} of ${total} not checked` : "Everything is checked";
  return card(
    total || review.hasAnswers ? progress : "Nothing needs review",
    unreadPages > 0 &&
      h("p", { class: "notice error" }, `The result is missing ${count(unreadPages, "page")} that could not be read.`),
    only?.duplicate_of && duplicateNotice(only.duplicate_of, "_blank"),
    h("p", { class: "muted" }, "Approving marks the file as reviewed, with its corrections."),
    h(
      "div",
      { class: "buttons" },
      unchecked > 0 && choiceButton("Go back to the skipped items", onGoBack, true),
      choiceButton("Approve", onApprove, !unchecked),
      only?.extraction && choiceButton(["All values ", h("kbd", {}, "F2")], () => onEditValues(only), false),
      documents[0].kind && choiceButton("Change pages or kind…", onEditDocuments, false),
      choiceButton("Leave it unapproved", onLeave, false),
    ),
    only ? dataSummary(only) : documentsSummary(documents, onEditValues),
  );
}

/**
 * Lists the documents that are about to be approved. Each is a button that opens all its values.
 * @param {FileDocument[]} documents
 * @param {(doc: FileDocument) => unknown} onEditValues
 */
function documentsSummary(documents, onEditValues) {
  const buttons = documents.map((doc) => {
    const title = h("small", {}, joinWithDots(doc.title, doc.duplicate_of && "duplicate"));
    const values = h("bdi", {}, joinWithDots(...Object.values(keyValues(doc))));
    return button([title, " ", values], () => onEditValues(doc), { disabled: !doc.extraction });
  });
  return [h("h4", {}, count(documents.length, "document")), h("div", { class: "approved-documents" }, buttons)];
}

/**
 * Lists the values that are about to be approved, with only a count for each list.
 * @param {FileDocument} doc
 */
function dataSummary({ extraction, schema }) {
  const data = extraction?.data;
  if (!isContainer(data) || Array.isArray(data)) return null;
  const pairs = Object.entries(data).map(([key, value]) => {
    const size = isContainer(value) && count(Object.keys(value).length, Array.isArray(value) ? "line" : "value");
    const shown = h("dd", { dir: "auto", class: value == null && "muted" }, size || String(value ?? "not given"));
    return [h("dt", {}, fieldName(childPointer("", key), schema)), shown];
  });
  return h("dl", {}, pairs);
}

/**
 * @param {Api.Job[]} jobs They are all the batch's jobs, as they are now.
 * @param {() => void} onClose
 */
export function batchSummaryCard(jobs, onClose) {
  /** @type {(label: string, test: (job: Api.Job) => unknown) => string | false} */
  const tally = (label, test) => jobs.some(test) && `${jobs.filter(test).length} ${label}`;
  const counts = formatList([
    tally("approved", (job) => job.review?.approved_at),
    tally("still to review", (job) => job.state === "done" && job.review?.needed),
    tally("with nothing to review", (job) => job.state === "done" && !job.review?.needed && !job.review?.approved_at),
    tally("still being read", isUnfinished),
    tally("not read", (job) => job.state !== "done" && !isUnfinished(job) && !job.review?.approved_at),
  ]);
  return card(
    "That was the last file",
    h("p", {}, count(jobs.length, "file"), counts && `: ${counts}`, "."),
    h("div", { class: "buttons" }, choiceButton("Done", onClose, true)),
  );
}
