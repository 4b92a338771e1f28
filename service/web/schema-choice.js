// Manages the choice under Extract: a built-in schema, or a user's own in a file. It is remembered in this browser.

import { find, h } from "./dom.js";

const STORAGE_NAME = "whiteout-schema";
const DEFAULT_SCHEMA = "auto";

const form = find("#options", HTMLFormElement);
const select = find("#extract select", HTMLSelectElement);
const fileInput = find("[name=schema]", HTMLInputElement, form);
const ownOption = h("option", { value: "" });

/**
 * Makes a list of built-in schemas and a field for a schema's file clear each other, since a job has only one.
 * @param {HTMLSelectElement} builtIn
 * @param {HTMLInputElement} own
 */
export function allowOneSchema(builtIn, own) {
  builtIn.addEventListener("input", () => {
    own.value = "";
  });
  own.addEventListener("input", () => {
    builtIn.value = "";
  });
}

/** Shows a user's own schema in the list, since its field is hidden while the options are collapsed. */
function showOwnSchema() {
  const file = fileInput.files?.[0];
  if (!file) return ownOption.remove();
  ownOption.textContent = file.name;
  select.append(ownOption);
  ownOption.selected = true;
}

async function remember() {
  showOwnSchema();
  const file = fileInput.files?.[0];
  try {
    localStorage.removeItem(STORAGE_NAME);
    const bytes = file && [...new Uint8Array(await file.arrayBuffer())]; // The service tells the encoding from these.
    const name = file?.name ?? select.value;
    const isCurrent = file === fileInput.files?.[0];
    if (isCurrent && (file || name !== DEFAULT_SCHEMA))
      localStorage.setItem(STORAGE_NAME, JSON.stringify({ name, bytes }));
  } catch {
    // Without storage, the choice lasts until the page is closed.
  }
}

function restore() {
  try {
    /** @type {{name?: string, bytes?: number[]}} */
    const { name = DEFAULT_SCHEMA, bytes } = JSON.parse(localStorage.getItem(STORAGE_NAME) ?? "{}");
    const transfer = new DataTransfer();
    if (bytes) transfer.items.add(new File([new Uint8Array(bytes)], name));
    else if ([...select.options].some(({ value }) => value === name)) select.value = name;
    fileInput.files = transfer.files;
    showOwnSchema();
  } catch {
    // The browser blocks storage for this site.
  }
}

allowOneSchema(select, fileInput);
for (const field of [select, fileInput]) field.addEventListener("change", remember);
form.addEventListener("reset", () => setTimeout(remember));
restore();
