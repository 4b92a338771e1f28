// What a review shows between its questions: a document's approval, and the end of a batch.

import { isUnfinished } from "./api.js";
import { button, h } from "./dom.js";
import { count, listed } from "./words.js";

const card = (title, ...children) => h("section", { class: "question" }, h("h3", {}, title), children);

const choice = (label, onclick, isFirst) =>
  button(label, onclick, { class: isFirst && "primary", "data-choice": isFirst });

/** With stops unchecked, the Enter key goes back to them and does not approve. */
export function approval(round, { onApprove, onReturn, onLeave }) {
  const [{ length: left }, { length: all }] = [round.left, round.stops];
  const missing = round.result.pages.filter((page) => page.error).length;
  const title = all ? (left ? `${left} of ${all} not checked` : "Everything is checked") : "Nothing is in doubt";
  return card(
    title,
    missing > 0 &&
      h("p", { class: "notice bad" }, `The result lacks ${count(missing, "page")} that could not be read.`),
    h("p", { class: "quiet" }, "Approving marks the document as reviewed, with its corrections."),
    h(
      "div",
      { class: "buttons" },
      left > 0 && choice("Go back to what is left", onReturn, true),
      choice("Approve", onApprove, !left),
      choice("Leave it unapproved", onLeave, false),
    ),
  );
}

/** `jobs` are all those of the batch, as they are now. */
export function summary(jobs, onClose) {
  const tally = (test, words) => jobs.some(test) && `${jobs.filter(test).length} ${words}`;
  const isRead = (job) => job.state === "done";
  const standings = listed([
    tally((job) => job.review?.approved_at, "approved"),
    tally((job) => isRead(job) && job.review?.needed, "still to review"),
    tally((job) => isRead(job) && !job.review?.needed && !job.review?.approved_at, "with nothing in doubt"),
    tally(isUnfinished, "still being read"),
    tally((job) => !isRead(job) && !isUnfinished(job) && !job.review?.approved_at, "not read"),
  ]);
  return card(
    "That was the last one",
    h("p", {}, count(jobs.length, "document"), standings && `: ${standings}`, "."),
    h("div", { class: "buttons" }, choice("Done", onClose, true)),
  );
}
