// Downloads results. A link cannot send the API key, so each file is fetched and then handed to the browser.

import { batchPath, jobPath, readBlob, request } from "./api.js";
import { batchName, splitPath } from "./display-text.js";
import { documentsOf, hasData } from "./documents.js";
import { button, closest, h } from "./dom.js";
import { notifyError } from "./notifications.js";
import { requireAllSaved } from "./pending-saves.js";

/** @typedef {{format: string, name: string, description: string}} Format */

const DATA = {
  format: "data",
  name: "Data as CSV",
  description: "The values, with a row for each line or transaction",
};
const OFX = { format: "ofx", name: "OFX", description: "Statements, for accounting software" };
const FORMATS = [
  { format: "xlsx", name: "Excel", description: "A sheet for each table" },
  { format: "csv", name: "CSV", description: "The tables, one after another" },
  { format: "json", name: "JSON", description: "Everything, with bounding boxes" },
  { format: "jsonl", name: "JSON Lines", description: "A table row on each line" },
  { format: "html", name: "HTML", description: "The document as a web page" },
  { format: "md", name: "Markdown", description: "The document as text" },
];
const BLOB_LIFETIME_SECONDS = 60; // The browser needs time to take its copy.

/** @param {string} format */
const extensionOf = (format) => (format === DATA.format ? "data.csv" : format);

/**
 * Returns the formats for which a job's result has something.
 * @type {(job: Api.Job, result: Api.Result) => Format[]}
 */
function jobFormats(job, result) {
  const withData = documentsOf(result, job.options.schema).filter(hasData);
  const hasStatement = withData.some(({ schema }) => schema === "bank_statement");
  return [...FORMATS, ...(withData.length ? [DATA] : []), ...(hasStatement ? [OFX] : [])];
}

/** @type {(job: Api.Job, result: Api.Result) => HTMLElement} */
export const jobDownloadMenu = (job, result) =>
  downloadMenu(
    jobFormats(job, result).map((choice) => ({ ...choice, download: () => downloadResult(job, choice.format) })),
  );

/**
 * Returns the menu that downloads a job's result as it was first read.
 * @param {Api.Job} job
 * @param {Api.Result} original
 */
export function originalDownloadMenu(job, original) {
  /** @param {string} format */
  const save = (format) =>
    saveAs(jobPath(job.id, `/result?original=true&format=${format}`), `${stemOf(job)}.original.${extensionOf(format)}`);
  const choices = jobFormats(job, original).map((choice) => ({ ...choice, download: () => save(choice.format) }));
  return downloadMenu(choices, "Download as first read");
}

/** @param {Api.Job} job */
const stemOf = (job) => splitPath(job.file.name).name.replace(/(?<=.)\.\w+$/, "");

/**
 * @param {Api.Batch} batch
 * @param {{data: boolean, statements: boolean}} contents Whether any of its jobs has data, and a statement.
 */
export function batchDownloadMenu(batch, { data, statements }) {
  const stem = batchName(batch).replace(/\.zip$/i, "");
  const workbook = {
    name: "One workbook",
    description: "A row for each document, and all their line items",
    download: () => saveAs(batchPath(batch.id, "/sheet"), `${stem}.xlsx`),
  };
  const zips = [...FORMATS, ...(data ? [DATA] : []), ...(statements ? [OFX] : [])].map(({ format, name }) => ({
    name,
    description: "A zip with each file's result",
    download: () => saveAs(batchPath(batch.id, `/result?format=${format}`), `${stem}.${format}.zip`),
  }));
  return downloadMenu([workbook, ...zips]);
}

/** @param {{name: string, description: string, download: () => void}[]} choices */
function downloadMenu(choices, label = "Download") {
  const summary = h("summary", { class: "primary" }, label);
  const close = () => {
    menu.open = false;
    summary.focus();
  };
  const buttons = choices.map(({ name, description, download }) =>
    button([h("b", {}, name), " ", h("small", {}, description)], () => {
      close();
      download();
    }),
  );
  const menu = h("details", { class: "menu" }, summary, h("div", { class: "card" }, buttons));
  menu.addEventListener("keydown", (event) => event.key === "Escape" && close());
  menu.addEventListener("focusout", ({ relatedTarget }) => {
    if (relatedTarget && closest(relatedTarget, ".menu") !== menu) menu.open = false;
  });
  return menu;
}

/**
 * Downloads a job's whole result, or one of its tables.
 * @param {Api.Job} job
 * @param {string} format
 * @param {string} [tableId]
 */
export function downloadResult(job, format, tableId) {
  const path = jobPath(job.id, `/${tableId ? `tables/${tableId}` : "result"}?format=${format}`);
  return saveAs(path, [stemOf(job), tableId, extensionOf(format)].filter(Boolean).join("."));
}

/**
 * @param {string} path
 * @param {string} fileName
 */
async function saveAs(path, fileName) {
  try {
    await requireAllSaved();
    const content = await readBlob(await request(path));
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    h("a", { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFETIME_SECONDS * 1000);
  } catch (error) {
    notifyError("The download failed", error);
  }
}

addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (closest(target, ".menu") !== menu) menu.removeAttribute("open");
  }
});
