// The ways that files come in: chosen, dropped with their folders, or pasted.

import { byId } from "./dom.js";
import { tell } from "./tray.js";

const LITTER = /^(\.|thumbs\.db$|desktop\.ini$|__macosx$)/i;

export const choose = () => byId("files").click();

export function onFiles(take) {
  byId("choose").onclick = byId("target").onclick = choose;
  byId("files").onchange = ({ target }) => {
    take([...target.files]);
    target.value = "";
  };
  addEventListener("paste", ({ clipboardData, target }) => {
    if (!target.closest?.("input")) take([...clipboardData.files]);
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
  addEventListener("drop", async (event) => {
    document.body.classList.remove("dropping");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    if (!items.length) return;
    event.preventDefault();
    try {
      const files = (await Promise.all(items.map(filesOf))).flat();
      if (!files.length) throw new Error("The folder has no files in it.");
      take(files);
    } catch (error) {
      tell("Nothing was sent", error);
    }
  });
}

function filesOf(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? walk(entry) : [item.getAsFile()];
}

async function walk(entry) {
  if (entry.isFile) return [new File([await new Promise(entry.file.bind(entry))], entry.fullPath.slice(1))];
  const reader = entry.createReader();
  const entries = [];
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length;) entries.push(...some);
  const kept = entries.filter(({ name }) => !LITTER.test(name)).sort((a, b) => a.name.localeCompare(b.name));
  return (await Promise.all(kept.map(walk))).flat();
}
