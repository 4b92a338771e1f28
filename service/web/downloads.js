// Saving a result. A link cannot send the key, so the file is fetched and then handed to the browser.

import { batchPath, blob, call, jobPath } from "./api.js";
import { button, h } from "./dom.js";
import { tell } from "./tray.js";
import { batchName, splitPath } from "./words.js";

const FORMATS = {
  xlsx: ["Excel", "A sheet for each table"],
  csv: ["CSV", "The tables, one after another"],
  json: ["JSON", "Everything, with boxes and checks"],
  jsonl: ["JSON Lines", "A table row on each line"],
  html: ["HTML", "The document as a web page"],
  md: ["Markdown", "The document as text"],
};
const KEPT_SECONDS = 60; // for the browser to take its copy

export const downloadMenu = (job) =>
  menuOf(Object.entries(FORMATS).map(([format, [name, about]]) => [name, about, () => download(job, format)]));

export function batchMenu(batch) {
  const stem = batchName(batch).replace(/\.zip$/i, "");
  const zip = (format) => () => save(batchPath(batch.id, `/result?format=${format}`), `${stem}.${format}.zip`);
  const sheet = () => save(batchPath(batch.id, "/sheet"), `${stem}.xlsx`);
  return menuOf([
    ["One workbook", "A row for each file, and all their lines", sheet],
    ...Object.entries(FORMATS).map(([format, [name]]) => [name, "A zip, with one for each file", zip(format)]),
  ]);
}

function menuOf(choices) {
  const close = () => (menu.open = false);
  const choice = ([name, about, act]) =>
    button([h("b", {}, name), " ", h("small", {}, about)], () => {
      close();
      summary.focus();
      act();
    });
  const summary = h("summary", { class: "primary" }, "Download");
  const onkeydown = (event) => event.key === "Escape" && (close(), summary.focus());
  const onfocusout = ({ relatedTarget }) => relatedTarget && !menu.contains(relatedTarget) && close();
  const menu = h(
    "details",
    { class: "menu", onkeydown, onfocusout },
    summary,
    h("div", { class: "card" }, choices.map(choice)),
  );
  return menu;
}

/** The whole result, or one table. */
export function download(job, format, tableId) {
  const name = [splitPath(job.file.name)[1].replace(/(?<=.)\.\w+$/, ""), tableId, format].filter(Boolean).join(".");
  return save(jobPath(job.id, `/${tableId ? `tables/${tableId}` : "result"}?format=${format}`), name);
}

async function save(path, name) {
  try {
    const response = await call(path);
    const href = URL.createObjectURL(new Blob([await blob(response)], { type: "application/octet-stream" }));
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_SECONDS * 1000);
  } catch (error) {
    tell("The download failed", error);
  }
}

addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(target)) menu.open = false;
});
