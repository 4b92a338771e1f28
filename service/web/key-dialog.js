// Asks for the API key, and announces when it changes.

import { apiKey, authHeader, request } from "./api.js";
import { showDialog } from "./dialogs.js";
import { find } from "./dom.js";

/** @typedef {(isSignOut: boolean) => void} KeyListener Replacing a key that was refused is not a sign-out. */

/** @type {Promise<boolean> | null} */
let openPrompt = null;
/** @type {KeyListener} */
let keyListener = () => {};

/** @param {KeyListener} listener */
export function onKeyChange(listener) {
  keyListener = listener;
}

/** Opens the dialog, and resolves to whether the key was changed. A key is saved only once the service accepts it. */
export function promptForKey({ wasRefused = false } = {}) {
  if (openPrompt) return openPrompt;
  const previousKey = apiKey.value;
  const dialog = find("#key-dialog", HTMLDialogElement);
  const field = find("[name=key]", HTMLInputElement, dialog);
  const remember = find("[name=remember]", HTMLInputElement, dialog);
  const forget = find("[name=forget]", HTMLButtonElement, dialog);
  openPrompt = showDialog(dialog.id, async () => {
    const key = field.value.trim();
    await request("v1/jobs?limit=1", { headers: { Authorization: "", ...authHeader(key) } });
    apiKey.save(key, remember.checked);
  }).then((isChanged) => {
    openPrompt = null;
    if (isChanged) keyListener(Boolean(previousKey) && apiKey.value !== previousKey && !(wasRefused && apiKey.value));
    return isChanged;
  });
  remember.checked = apiKey.isRemembered;
  forget.hidden = !apiKey.value;
  forget.onclick = () => {
    apiKey.save("", false);
    dialog.close("done");
  };
  return openPrompt;
}

// A remembered key is shared by all tabs, so it is forgotten in all of them.
addEventListener("storage", () => {
  const previousKey = apiKey.value;
  apiKey.load();
  if (apiKey.value !== previousKey) keyListener(Boolean(previousKey));
});
