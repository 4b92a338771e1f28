// Saving a result. A link cannot send the key, so the file is fetched and then handed to the browser.

import { blob, call, jobPath } from "./api.js";
import { button, h } from "./dom.js";
import { tell } from "./tray.js";

const FORMATS = {
  xlsx: ["Excel", "A sheet for each table"],
  csv: ["CSV", "The tables, one after another"],
  json: ["JSON", "Everything, with boxes and checks"],
  jsonl: ["JSON Lines", "A table row on each line"],
  html: ["HTML", "The document as a web page"],
  md: ["Markdown", "The document as text"],
};
const KEPT_SECONDS = 60; // for the browser to take its copy

export function downloadMenu(job) {
  const close = () => (menu.open = false);
  const choice = ([format, [name, about]]) =>
    button([h("b", {}, name), " ", h("small", {}, about)], () => {
      close();
      summary.focus();
      download(job, format);
    });
  const summary = h("summary", { class: "primary" }, "Download");
  const onkeydown = (event) => event.key === "Escape" && (close(), summary.focus());
  const onfocusout = ({ relatedTarget }) => relatedTarget && !menu.contains(relatedTarget) && close();
  const menu = h(
    "details",
    { class: "menu", onkeydown, onfocusout },
    summary,
    h("div", { class: "card" }, Object.entries(FORMATS).map(choice)),
  );
  return menu;
}

/** The whole result, or one table. */
export async function download(job, format, tableId) {
  try {
    const response = await call(jobPath(job.id, `/${tableId ? `tables/${tableId}` : "result"}?format=${format}`));
    const name = [job.file.name.replace(/^.*[\\/]/, "").replace(/(?<=.)\.\w+$/, ""), tableId, format];
    const href = URL.createObjectURL(new Blob([await blob(response)], { type: "application/octet-stream" }));
    h("a", { href, download: name.filter(Boolean).join(".") }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_SECONDS * 1000);
  } catch (error) {
    tell("The download failed", error);
  }
}

addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(target)) menu.open = false;
});
