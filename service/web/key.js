// Asking for the API key.

import { bearer, call, key } from "./api.js";
import { ask } from "./dialogs.js";
import { byId } from "./dom.js";

let asking = null;

const announce = (isLeaving) => dispatchEvent(new CustomEvent("keychange", { detail: { isLeaving } }));

/**
 * Gives whether the key was changed. A key is kept only once the service has taken it.
 * The `keychange` event says whether an owner is leaving, which one who replaces a refused key is not.
 */
export function askForKey({ wasRefused = false } = {}) {
  if (asking) return asking;
  const before = key.value;
  const dialog = byId("key-dialog");
  const { key: field, remember, forget } = dialog.querySelector("form").elements;
  asking = ask(dialog.id, async () => {
    const value = field.value.trim();
    await call("v1/jobs?limit=1", { headers: { Authorization: "", ...bearer(value) } });
    key.save(value, remember.checked);
  }).then((isChanged) => {
    asking = null;
    if (isChanged) announce(Boolean(before) && key.value !== before && !(wasRefused && key.value));
    return isChanged;
  });
  remember.checked = key.isRemembered;
  forget.hidden = !key.value;
  forget.onclick = () => {
    key.save("", false);
    dialog.close("done");
  };
  return asking;
}

// A remembered key is shared by all tabs, so it is forgotten in all.
addEventListener("storage", () => {
  const before = key.value;
  key.load();
  if (key.value !== before) announce(Boolean(before));
});
