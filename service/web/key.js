// Asking for the API key.

import { bearer, call, key } from "./api.js";
import { ask } from "./dialogs.js";
import { byId } from "./dom.js";

let asking = null;

/** Gives whether the key was changed. A key is kept only once the service has taken it. */
export function askForKey() {
  if (asking) return asking;
  const dialog = byId("key-dialog");
  const { key: field, remember, forget } = dialog.querySelector("form").elements;
  asking = ask(dialog.id, async () => {
    const value = field.value.trim();
    await call("v1/jobs?limit=1", { headers: { Authorization: "", ...bearer(value) } });
    key.save(value, remember.checked);
  }).then((isChanged) => {
    asking = null;
    if (isChanged) dispatchEvent(new Event("keychange"));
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
