// Shows who changed a job and when, and goes back to an earlier version.

import { getJob, getJson, ifMatchHeader, jobPath } from "./api.js";
import { getResult, revert } from "./corrections.js";
import { count, formatDateTime, joinWithDots } from "./display-text.js";
import { button, fill, h } from "./dom.js";
import { actionText, changedText, placeText } from "./history-text.js";
import { Modal } from "./modal.js";
import { pendingSaves, saveUnsentText } from "./pending-saves.js";

/** @import { Names } from "./history-text.js" */

const CHANGES_SHOWN = 6;
const MOVES_TABLES = ["add_table", "remove_table", "set_documents", "revert", "retry"];

/**
 * @param {string} jobId
 * @param {object} callbacks
 * @param {() => Promise<void>} callbacks.onReverted
 * @param {(original: Api.Result) => void} callbacks.onShowOriginal
 */
export async function openHistory(jobId, { onReverted, onShowOriginal }) {
  saveUnsentText();
  await pendingSaves();
  const modal = new Modal("History", "history");
  const list = h("ol", { class: "entries", tabindex: 0, "aria-label": "Changes, the newest first" });
  const undo = h("button", { type: "button", class: "primary", hidden: true }, "Undo the last change");

  async function load() {
    const job = await getJob(jobId); // It comes first, so that a revert never overrules a change that is not listed.
    /** @type {[Api.History, Api.Result]} */
    const [{ items }, { pages, tables }] = await Promise.all([getJson(jobPath(jobId, "/history")), getResult(jobId)]);
    /** @param {number} revision */
    const goBack = (revision) =>
      modal.run(async () => {
        await revert(jobId, ifMatchHeader(job)["If-Match"], revision).finally(load);
        await onReverted();
      });
    const lastMove = items.findLastIndex(({ action }) => MOVES_TABLES.includes(action));
    const entries = items.map((item, index) => {
      const isEarlier = item.restorable && item.action !== "approve" && item.revision !== job.revision;
      const names = { pages, tables: index < lastMove ? [] : tables, schema: job.options.schema };
      return entry(item, names, isEarlier && button("Go back to this", () => goBack(item.revision)));
    });
    const hadFocus = list.contains(document.activeElement);
    fill(list, entries.reverse()).scrollTo(0, 0);
    if (hadFocus) list.focus();
    undo.hidden = !items.some(({ revision, restorable }) => restorable && revision === job.revision - 1);
    undo.onclick = () => goBack(job.revision - 1);
  }

  async function showOriginal() {
    onShowOriginal(await getJson(jobPath(jobId, "/result?original=true")));
    modal.close();
  }

  modal.open(
    list,
    button("See it as first read", () => modal.run(showOriginal)),
    undo,
  );
  await modal.run(load);
}

/**
 * @param {Api.HistoryItem} item
 * @param {Names} names
 * @param {HTMLElement | false} goBackButton
 */
function entry(item, names, goBackButton) {
  // A table that is cut at a new boundary would seem to have lost its rows.
  const changes = item.changes.filter(
    ({ pointer }) => item.action !== "set_documents" || pointer.startsWith("/documents"),
  );
  const lines = changes.map((change) => changeLine(change, names));
  const more = lines.splice(CHANGES_SHOWN);
  const about = h(
    "div",
    {},
    h("p", {}, h("b", {}, h("bdi", {}, item.by)), " ", actionText(item)),
    h("small", {}, joinWithDots(`Version ${item.revision}`, formatDateTime(item.at))),
  );
  return h(
    "li",
    {},
    h("div", { class: "row" }, about, goBackButton),
    lines,
    more.length > 0 && h("details", {}, h("summary", {}, count(more.length, "more change")), more),
    item.changes_omitted && h("p", { class: "muted" }, "There were more changes than can be listed."),
  );
}

/**
 * @param {Api.Change} change
 * @param {Names} names
 */
function changeLine(change, names) {
  const [old, now] = [change.old, change.new].map((value) => h("bdi", {}, changedText(value, change.pointer)));
  const place = h("span", { class: "muted" }, placeText(change, names), ": ");
  if (JSON.stringify(change.old) === JSON.stringify(change.new)) return h("p", {}, place, "confirmed ", now);
  if (change.old == null) return h("p", {}, place, "added ", h("ins", {}, now));
  if (change.new == null) return h("p", {}, place, "removed ", h("del", {}, old));
  return h("p", {}, place, h("del", {}, old), " → ", h("ins", {}, now));
}
