// The page's dialogs, which are in index.html.

import { byId } from "./dom.js";
import { trouble } from "./words.js";

/** Open one. It closes once `act(form)` has succeeded, and shows what `act` throws. Gives whether it did succeed. */
export function ask(id, act) {
  const dialog = byId(id);
  const [form, alert] = [dialog.querySelector("form"), dialog.querySelector("[role=alert]")];
  let isBusy = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    try {
      await act(form);
      dialog.close("done");
    } catch (error) {
      Object.assign(alert, { hidden: false, textContent: trouble(error) });
    }
    isBusy = false;
  };
  if (alert) alert.hidden = true;
  dialog.querySelector("[data-closes]").onclick = () => dialog.close();
  dialog.returnValue = "";
  form.reset();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (!dialog.open) form.reset(); // no password stays in the page
      resolve(dialog.returnValue === "done");
    };
  });
}
