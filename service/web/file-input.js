// Receives the files that the user chooses, drops (with their folders) or pastes.

import { byId, closest, find } from "./dom.js";
import { notifyError } from "./notifications.js";

const SYSTEM_FILE = /^(\.|~\$|thumbs\.db$|desktop\.ini$|__macosx$)/i;

const picker = find("#files", HTMLInputElement);

export const openFilePicker = () => picker.click();

/** @param {(files: File[]) => void} onFiles */
export function listenForFiles(onFiles) {
  const { classList } = document.body;
  byId("choose").onclick = byId("drop-zone").onclick = openFilePicker;
  picker.onchange = () => {
    onFiles([...(picker.files ?? [])]);
    picker.value = "";
  };
  document.addEventListener("paste", ({ clipboardData, target }) => {
    if (clipboardData && !closest(target, "input")) onFiles([...clipboardData.files]);
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    classList.add("is-dragging");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || classList.remove("is-dragging"));
  addEventListener("drop", async (event) => {
    classList.remove("is-dragging");
    const items = [...(event.dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
    if (!items.length) return;
    event.preventDefault();
    try {
      const files = (await Promise.all(items.map(droppedFiles))).flat();
      if (!files.length) throw new Error("The folder has no files in it.");
      onFiles(files);
    } catch (error) {
      notifyError("Nothing was uploaded", error);
    }
  });
}

/** @param {DataTransferItem} item */
function droppedFiles(item) {
  const entry = item.webkitGetAsEntry();
  if (entry?.isDirectory) return filesUnder(entry);
  const file = item.getAsFile();
  if (!file) throw new Error("The browser could not open a dropped file. Use “Choose files” instead.");
  return [file];
}

/**
 * Returns every file at or under an entry, each named by its path. Hidden and system files are left out.
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const entries = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const chunk = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!chunk.length) break;
    entries.push(...chunk);
  }
  const kept = entries.filter(({ name }) => !SYSTEM_FILE.test(name)).sort((a, b) => a.name.localeCompare(b.name));
  return (await Promise.all(kept.map(filesUnder))).flat();
}
