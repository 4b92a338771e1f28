// Puts the page together. The address holds what is open: #BATCH, or #JOB/PAGE.

import { learnAbout } from "./about.js";
import { isBatch, key, otherTabs } from "./api.js";
import { OpenBatch } from "./batch.js";
import { ask } from "./dialogs.js";
import { byId, fill } from "./dom.js";
import { choose, onFiles } from "./dropping.js";
import { OpenJob } from "./job.js";
import { JobList } from "./joblist.js";
import { askForKey } from "./key.js";
import { resetOptions, suitOptions, takeOptions } from "./options.js";
import { closeReview } from "./review.js";
import { Uploads } from "./uploads.js";

let open = null;

const list = new JobList(() => open?.refresh());
const uploads = new Uploads((item, isFirst) => {
  if (isFirst) location.hash = item.id;
  list.refresh();
});

function route() {
  const [, id, page] = location.hash.match(/^#([\w-]+)(?:\/(\d+))?/) ?? [];
  open?.close();
  document.title = "Whiteout";
  document.body.classList.toggle("has-job", Boolean(id));
  byId("welcome").hidden = Boolean(id);
  const node = fill(byId("job"));
  const hooks = { onChanged: () => list.refresh(), onDeleted };
  node.hidden = !id;
  if (!id) open = null;
  else open = isBatch({ id }) ? new OpenBatch(node, id, hooks) : new OpenJob(node, id, Number(page), hooks);
  list.mark(id);
}

function onDeleted({ batch_id }) {
  location.replace(`#${batch_id ?? ""}`);
  list.refresh();
}

/** Nothing of the last key's owner stays in the page. */
function wipe() {
  closeReview();
  uploads.forget();
  list.clear();
  resetOptions();
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  for (const node of [byId("tray"), ...document.querySelectorAll("dialog [role=alert]")]) fill(node);
  history.replaceState(null, "", "#");
}

const showHelp = () => ask("help-dialog");

const SHORTCUTS = {
  n: (way) => open?.viewer?.review(way),
  a: (way) => open?.viewer?.step(way),
  j: () => open?.viewer?.turn(1),
  k: () => open?.viewer?.turn(-1),
  "+": () => open?.viewer?.zoom(1),
  "=": () => open?.viewer?.zoom(1),
  "-": () => open?.viewer?.zoom(-1),
  u: choose,
  "?": showHelp,
};

addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("dialog, select, input:not([type=checkbox])");
  const act = SHORTCUTS[event.key?.toLowerCase()];
  if (!act || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act(event.shiftKey ? -1 : 1);
});
addEventListener("hashchange", route);
addEventListener("keychange", ({ detail }) => {
  if (detail.isLeaving) wipe();
  route();
  list.refresh();
});
addEventListener("jobchange", () => open?.amended?.());
otherTabs.onmessage = () => document.hidden || list.refresh();
byId("key-button").onclick = () => askForKey();
byId("help-button").onclick = showHelp;

const isSuited = learnAbout().then(suitOptions);
onFiles(async (files) => {
  await isSuited;
  if (files.length) uploads.add(files, takeOptions());
});

key.load();
route();
if ((await list.refresh())?.status === 401) askForKey({ wasRefused: true });
