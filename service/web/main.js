// Starts the page. The URL's hash says what is open: #BATCH, #JOB/PAGE, or #JOB/dDOCUMENT.

import { apiKey, isBatch, isBatchId, otherTabs, reviewer } from "./api.js";
import { BatchView } from "./batch-view.js";
import { showDialog } from "./dialogs.js";
import { byId, closest, fill, find } from "./dom.js";
import { openExamples } from "./examples-dialog.js";
import { listenForFiles, openFilePicker } from "./file-input.js";
import { JobList } from "./job-list.js";
import { JobView } from "./job-view.js";
import { onKeyChange, promptForKey } from "./key-dialog.js";
import { adaptOptionsToService, resetOptions, takeOptions } from "./options.js";
import { hasUnsentText, setActiveEditor } from "./pending-saves.js";
import { closeReview } from "./review-screen.js";
import { loadServiceInfo } from "./service-info.js";
import { UploadQueue } from "./upload-queue.js";

/** @import { JobOrBatch } from "./api.js" */

/** @type {BatchView | JobView | null} */
let view = null;

const reviewerName = find("#reviewer input", HTMLInputElement);
const jobList = new JobList(() => view?.refresh());
const uploads = new UploadQueue((item, isFirst) => {
  const isBusy = hasUnsentText() || document.querySelector("dialog[open]");
  if (isFirst && !isBusy) location.hash = item.id;
  jobList.refresh();
});

function route() {
  const [, id = "", page, documentNumber] = location.hash.match(/^#([\w-]+)(?:\/(\d+)|\/d(\d+))?/) ?? [];
  closeReview();
  for (const dialog of document.querySelectorAll("dialog")) if (dialog.id !== "key-dialog") dialog.close();
  view?.close();
  document.title = "Whiteout";
  document.body.classList.toggle("has-job", Boolean(id));
  byId("welcome").hidden = Boolean(id);
  const container = fill(byId("job"));
  const callbacks = { onChanged: () => jobList.refresh(), onDeleted };
  container.hidden = !id;
  if (!id) view = null;
  else if (isBatchId(id)) view = new BatchView(container, id, callbacks);
  else view = new JobView(container, id, { page: Number(page), document: Number(documentNumber) }, callbacks);
  jobList.setCurrent(id);
}

/** @param {JobOrBatch} item */
function onDeleted(item) {
  location.replace(isBatch(item) ? "#" : `#${item.batch_id ?? ""}`);
  jobList.refresh();
}

/** Removes from the page everything that belongs to the previous key's owner. */
function clearUserData() {
  setActiveEditor(null);
  closeReview();
  uploads.clear();
  jobList.clear();
  resetOptions();
  reviewer.save("");
  reviewerName.value = "";
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const node of [byId("notifications"), ...document.querySelectorAll("dialog [role=alert]")]) fill(node);
  history.replaceState(null, "", "#");
}

const showHelp = () => showDialog("help-dialog");

const viewer = () => (view instanceof JobView ? view.viewer : null);

/** @type {Partial<Record<string, (direction: number) => unknown>>} The direction is -1 with Shift, and otherwise 1. */
const SHORTCUTS = {
  n: (direction) => viewer()?.flagged.move(direction),
  a: (direction) => viewer()?.recovery.cycle(direction),
  d: (direction) => viewer()?.documentList.move(direction),
  e: () => document.querySelector("#edit-documents:not([hidden])")?.dispatchEvent(new Event("click")),
  j: () => viewer()?.turnPage(1),
  k: () => viewer()?.turnPage(-1),
  "+": () => viewer()?.pageView.zoom(1),
  "=": () => viewer()?.pageView.zoom(1),
  "-": () => viewer()?.pageView.zoom(-1),
  u: openFilePicker,
  v: () => document.getElementById("all-values")?.click(),
  "?": showHelp,
};

addEventListener("keydown", (event) => {
  const isTyping = closest(event.target, "dialog, select, input:not([type=checkbox])");
  const shortcut = SHORTCUTS[event.key?.toLowerCase()];
  if (!shortcut || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  shortcut(event.shiftKey ? -1 : 1);
});
addEventListener("hashchange", route);
onKeyChange((isSignOut) => {
  if (isSignOut) clearUserData();
  route();
  jobList.refresh();
});
otherTabs.onmessage = () => document.hidden || jobList.refresh();
byId("key-button").onclick = () => promptForKey();
byId("help-button").onclick = showHelp;
byId("examples-button").onclick = openExamples;
reviewerName.oninput = () => reviewer.save(reviewerName.value);

const optionsReady = loadServiceInfo().then(adaptOptionsToService);
listenForFiles(async (files) => {
  await optionsReady;
  if (files.length) uploads.add(files, takeOptions());
});

apiKey.load();
reviewer.load();
reviewerName.value = reviewer.name;
route();
const isKeyRefused = await jobList.refresh();
if (isKeyRefused) promptForKey({ wasRefused: true });
