// Puts the page together. The address holds the open job and its page: #JOB/PAGE.

import { key } from "./api.js";
import { ask } from "./dialogs.js";
import { byId, fill } from "./dom.js";
import { choose, onFiles } from "./dropping.js";
import { OpenJob } from "./job.js";
import { JobList } from "./joblist.js";
import { askForKey } from "./key.js";
import { takeOptions } from "./options.js";
import { Uploads } from "./uploads.js";

let open = null;

const list = new JobList((jobs) => jobs.filter(({ id }) => id === open?.id).forEach((job) => open.compare(job)));
const uploads = new Uploads((job, isFirst) => {
  if (isFirst) location.hash = job.id;
  list.refresh();
});

function route() {
  const [, id, page] = location.hash.match(/^#([\w-]+)(?:\/(\d+))?/) ?? [];
  open?.close();
  document.title = "Whiteout";
  document.body.classList.toggle("has-job", Boolean(id));
  byId("welcome").hidden = Boolean(id);
  fill(byId("job")).hidden = !id;
  open = id ? new OpenJob(byId("job"), id, Number(page), { onChanged: () => list.refresh(), onDeleted }) : null;
  list.mark(id);
}

function onDeleted() {
  location.replace("#");
  list.refresh();
}

const showHelp = () => ask("help-dialog");

const SHORTCUTS = {
  n: (way) => open?.viewer.review(way),
  a: (way) => open?.viewer.step(way),
  j: () => open?.viewer.turn(1),
  k: () => open?.viewer.turn(-1),
  "+": () => open?.viewer.zoom(1),
  "=": () => open?.viewer.zoom(1),
  "-": () => open?.viewer.zoom(-1),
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
addEventListener("keychange", () => {
  route();
  list.refresh();
});
byId("key-button").onclick = askForKey;
byId("help-button").onclick = showHelp;
onFiles((files) => files.length && uploads.add(files, takeOptions()));

key.load();
route();
if ((await list.refresh())?.status === 401) askForKey();
